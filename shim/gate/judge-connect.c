#include "judges.h"
#include "memory.h"
#include "names.h"
#include "policy.h"
#include "questions.h"
#include "sockets.h"
#include "watched-callers.h"

static int read_address(const struct call *call, union address *address) {
  uint64_t pointer = argument(call, call->trap->address);
  uint32_t length = (uint32_t)argument(call, call->trap->address + 1);
  if (call->trap->kind != TRAP_CONNECT) {
    // A msghdr begins with the address and its length; socketcall's arguments have the socket before them.
    uint64_t pair = pointer + (call->trap->kind == TRAP_SOCKETCALL ? pointer_size() : 0);
    int error = read_pointer(pair, &pointer);
    if (error || (error = read_memory(pair + pointer_size(), &length, sizeof length))) return error;
  }
  return pointer ? read_memory(pointer, address, length < sizeof *address ? length : sizeof *address) : 0;
}

// Whether a hold may concern a connection. An engine's socket is watched even while nothing is held.
static bool is_minded(void) { return watched_callers.length || policy.any_port || policy.ports.length || policy.wire; }

static const char *opening_for_wire(const struct call *call, int family) {
  return policy.wire ? opening_of(call, socket_argument(call), family) : NULL;
}

static void ask_about(const struct call *call, const char *type, const char *address, const char *detail,
                      const char *opening) {
  struct buffer *frame = begin_question(type, call);
  frame_text(frame, address);
  frame_text(frame, detail);
  frame_text(frame, opening ? opening : "");
  EACH(struct process, process, watched_callers) frame_number(frame, process->pid);
  ask(call, NULL);
}

static void judge_internet(const struct call *call, const union address *address) {
  char text[INET6_ADDRSTRLEN], port[8];
  const char *opening = opening_for_wire(call, address->four.sin_family);
  if (!opening && !watched_callers.length && !policy_watches_port(ntohs(address->four.sin_port))) {
    let_run(call);
    return;
  }
  spell_address(address, text);
  snprintf(port, sizeof port, "%u", ntohs(address->four.sin_port));
  ask_about(call, "connect", text, port, opening);
}

// Leaves `name` empty when no socket is there.
static int name_socket(int thread, const char *path, char name[NAME_BYTES]) {
  struct place place;
  int error = resolve(thread, AT_FDCWD, path, FOLLOW, &place);
  if (error) return error;
  if (place.exists && S_ISSOCK(place.facts.mode) && !name_place(thread, &place, name) && *name != '/')
    snprintf(name, NAME_BYTES, "/%s", place.leaf);
  release_fd(place.fd);
  return 0;
}

// Any socket may be another way to a held port.
static void judge_local(const struct call *call, const struct sockaddr_un *address) {
  const char *path = address->sun_path;
  char text[sizeof address->sun_path + 2], name[NAME_BYTES];
  // A send that names a socket carries a datagram, as to a log, and no database takes those.
  bool is_send = call->trap->test == IF_NOT_NULL;
  // An abstract name starts with a NUL, and a path need not end with one.
  snprintf(text, sizeof text, "%c%.*s", *path ? *path : '@', (int)sizeof address->sun_path - 1, path + 1);
  strcpy(name, *path ? "" : text);
  int error = *path && !is_send ? name_socket(call->thread, text, name) : 0;
  // The moves reach the daemon through the state folder.
  bool may_be_held = *name && !is_send && !is_around_state_folder(name);
  bool is_wanted = may_be_held && (policy.wire || policy_watches_socket(text) || policy_watches_socket(name));
  const char *opening = is_wanted ? opening_of(call, socket_argument(call), AF_UNIX) : NULL;
  if (watched_callers.length || opening || (may_be_held && (policy.any_port || policy.ports.length)))
    ask_about(call, "socket", text, name, opening);
  else if (error && is_minded()) answer_undecoded(call, error, true);
  else let_run(call);
}

void judge_connect(const struct call *call) {
  union address address = {.local = {0}};
  forget_ended_callers();
  bool may_reach_engine = policy.sockets.length && call->trap->test != IF_NOT_NULL;
  int error = is_minded() || may_reach_engine ? read_address(call, &address) : 0;
  int family = address.four.sin_family;
  if (error && is_minded()) answer_undecoded(call, error, true);
  else if (error) let_run(call);
  else if (family == AF_INET || family == AF_INET6) judge_internet(call, &address);
  else if (family == AF_UNIX) judge_local(call, &address.local);
  else let_run(call);
}
