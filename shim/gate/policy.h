// What the daemon wants to be asked about. It holds no hold: a match here is a question, never a refusal.
#pragma once
#include "frames.h"

enum exec_rule { EXEC_ALONE, EXEC_CACHED, EXEC_ASK };

struct policy {
  // 0 until the first one arrives.
  uint64_t generation;
  enum exec_rule exec;
  bool links, any_port, wire, traps_reads;
  // The working tree, or NULL.
  const char *tree;
  // It outlasts the policy.
  bool has_tree_changed;
  struct buffer names, ports, guards, sockets;
  // Words in the command lines of build daemons.
  struct buffer tcp_daemons, unix_daemons, idle_daemons;
};
extern struct policy policy;

void policy_replace(struct fields entries);
// Whether a change to this path would be the first in the working tree, of which git's own folder is no part.
bool is_first_change(const char *path);
bool policy_names(const char *program);
// `bytes` ends with a NUL.
bool policy_has_word_in(const char *bytes, size_t length);
bool policy_watches_port(int port);
bool policy_watches_socket(const char *path);

// Programs that the daemon has said can never match, and holds files that it has read, until the next policy.
bool cache_has(const struct buffer *key);
void cache_add(const struct buffer *key);
