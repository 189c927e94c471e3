// Acts on callers' own sockets: tells what one is, connects it to the relay, and cuts it.
#pragma once
#include "calls.h"
#include <arpa/inet.h>
#include <sys/un.h>

union address {
  struct sockaddr_in four;
  struct sockaddr_in6 six;
  struct sockaddr_un local;
};
enum { ADDRESS_BYTES = sizeof(union address) };
// Reads the address of a trapped `bind`, `connect` or send into a zeroed one, and returns 0 or an errno.
int read_address(const struct call *call, union address *address);
// As the kernel routes it: a mapped address is IPv4, and the unspecified one is this machine. An abstract one is @NAME.
void spell_address(const union address *address, char text[ADDRESS_BYTES]);

// The OPENING of docs/gate-protocol.md, or NULL if the call opens no stream. `fd` is the caller's descriptor.
const char *opening_of(const struct call *call, int fd, int family);
// The descriptor that a trapped `connect` or send acts on, or -1.
int socket_argument(const struct call *call);
// Connects the caller's socket to this address in the place of its own, sends the ticket on it, and answers the call.
void redirect(const struct call *call, const char *address, int port, const char *ticket);
// Answers those whose connections have been made since, and returns when to look again.
int64_t finish_redirections(int64_t now);
// Adds PEER for each stream that these processes have open.
void frame_peers(struct buffer *frame, struct fields pids);
// Takes PID:FD:INODE fields, and shuts those sockets down.
void cut_listed(struct fields fields);
