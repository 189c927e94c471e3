#include "build-daemons.h"
#include "judges.h"
#include "names.h"
#include "policy.h"
#include "questions.h"
#include "sockets.h"

// A JVM's main class comes after its class path.
enum { COMMAND_LINE_BYTES = 256 << 10, DEEPEST_TREE = 4096, USUAL_FIRST_FREE_PORT = 32768 };
// No build daemon starts and is found by a client within SAME_PROCESSES_MS.
enum { SAME_LISTENER_MS = 1000, SAME_PROCESSES_MS = 20 };

struct kind {
  const struct buffer *words;
  // The pids outside the tree that had one of the words at `scanned_at`.
  struct buffer outsiders;
  int64_t scanned_at;
};
static struct kind on_tcp = {.words = &policy.tcp_daemons}, on_unix = {.words = &policy.unix_daemons};

static bool has_word(int pid, const struct buffer *words) {
  static char line[COMMAND_LINE_BYTES];
  ssize_t length = words->length ? proc_read(line, sizeof line, SHORT_TEXT("%d/cmdline", pid)) : 0;
  if (length <= 0) return false;
  EACH(const char *, word, *words) {
    size_t size = strlen(*word);
    // strchr also finds the NUL that ends an argument.
    for (const char *at = line; (at = memmem(at, (size_t)(line + length - at), *word, size)); at++)
      if (strchr(" :./", at[size])) return true;
  }
  return false;
}

static bool is_in_tree(int pid) {
  struct process process;
  for (int depth = 0; depth < DEEPEST_TREE && pid != getpid() && read_process(pid, &process); depth++)
    pid = process.parent;
  return pid == getpid();
}

static void find_outsiders(struct kind *kind) {
  if (now_ms() - kind->scanned_at < SAME_PROCESSES_MS) return;
  kind->outsiders.length = 0;
  EACH_NUMBERED(process, ".")
    if (has_word(process.number, kind->words) && !is_in_tree(process.number))
      buffer_add(&kind->outsiders, &process.number, sizeof process.number);
  kind->scanned_at = now_ms();
}

// `key` names the listener. Returns whether it has asked.
static bool ask_if_new(const struct call *call, struct kind *kind, const struct buffer *key, const char *address,
                       int port) {
  find_outsiders(kind);
  if (!kind->outsiders.length) return cache_add(key), false;
  struct buffer *frame = begin_question("listener", call);
  FRAME_ADD(frame, address, NUMBER(port));
  EACH(int, pid, kind->outsiders) FRAME_ADD(frame, NUMBER(*pid));
  ask(call, &(struct question_details){.cache_key = key, .kept_fd = -1, .next_judge = judge_connect});
  return true;
}

// Build daemons let the kernel choose their ports, so a connection to a database or a dev server needs no look.
static bool is_chosen_by_kernel(int port) {
  static int first;
  char range[32];
  if (!first && proc_read(range, sizeof range, "sys/net/ipv4/ip_local_port_range") > 0) first = atoi(range);
  if (!first) first = USUAL_FIRST_FREE_PORT;
  return port >= first;
}

static bool asks_about_port(const struct call *call, const union address *address, struct buffer *key) {
  char text[ADDRESS_BYTES];
  int port = ntohs(address->four.sin_port);
  if (!is_chosen_by_kernel(port)) return false;
  spell_address(address, text);
  if (strncmp(text, "127.", 4) && strcmp(text, "::1")) return false;
  FRAME_ADD(key, text, NUMBER(port), NUMBER(now_ms() / SAME_LISTENER_MS));
  return !cache_has(key) && ask_if_new(call, &on_tcp, key, text, port);
}

static bool asks_about_socket(const struct call *call, const union address *address, struct buffer *key) {
  char path[ADDRESS_BYTES], name[NAME_BYTES];
  struct place place;
  spell_address(address, path);
  if (!*address->local.sun_path || resolve(call->thread, AT_FDCWD, path, FOLLOW, &place)) return false;
  const struct file_facts *facts = &place.facts;
  uint64_t identity[] = {facts->major, facts->minor, facts->inode, facts->changed[0], (uint32_t)facts->changed[1]};
  buffer_add(key, identity, sizeof identity);
  bool is_new = place.exists && S_ISSOCK(facts->mode) && !cache_has(key) && name_place(call->thread, &place, name);
  release_fd(place.fd);
  return is_new && !is_in_state_folder(name) && ask_if_new(call, &on_unix, key, name, 0);
}

static bool asks_about_listener(const struct call *call) {
  static struct buffer key;
  union address address = {.local = {0}};
  if (read_address(call, &address)) return false;
  key.length = 0;
  int family = address.four.sin_family;
  if (family == AF_UNIX) return asks_about_socket(call, &address, &key);
  return (family == AF_INET || family == AF_INET6) && asks_about_port(call, &address, &key);
}

void judge_listener(const struct call *call) {
  bool is_connect = call->trap->kind == TRAP_CONNECT && call->trap->test == ALWAYS;
  if (!is_connect || !policy.tcp_daemons.length || !asks_about_listener(call)) judge_connect(call);
}

bool has_only_daemons(const struct census *census) {
  EACH(struct resident, resident, census->residents) {
    if (!is_live_member(resident)) continue;
    const struct resident *above = resident;
    // A daemon whose client has ended is the gate's own child.
    while (above && above->depth > 1) above = find_resident(census, above->process.parent);
    if (!above || !has_word(above->process.pid, &policy.idle_daemons)) return false;
  }
  return true;
}
