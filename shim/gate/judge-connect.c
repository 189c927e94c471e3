#include "judges.h"
#include "names.h"
#include "policy.h"
#include "questions.h"
#include "sockets.h"
#include "watched-callers.h"

// Whether a hold may concern a connection. An engine's socket is watched even while nothing is held.
static bool is_minded(void) { return watched_callers.length || policy.any_port || policy.ports.length || policy.wire; }

static const char *opening_for_wire(const struct call *call, int family) {
  return policy.wire ? opening_of(call, socket_argument(call), family) : NULL;
}

static void ask_about(const struct call *call, const char *type, const char *address, const char *detail,
                      const char *opening) {
  struct buffer *frame = begin_question(type, call);
  FRAME_ADD(frame, address, detail, opening ? opening : "");
  EACH(struct process, process, watched_callers) FRAME_ADD(frame, NUMBER(process->pid));
  ask(call, NULL);
}

static void judge_internet(const struct call *call, const union address *address) {
  char text[ADDRESS_BYTES];
  const char *opening = opening_for_wire(call, address->four.sin_family);
  if (!opening && !watched_callers.length && !policy_watches_port(ntohs(address->four.sin_port))) {
    let_run(call);
    return;
  }
  spell_address(address, text);
  ask_about(call, "connect", text, NUMBER(ntohs(address->four.sin_port)), opening);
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
static void judge_local(const struct call *call, const union address *address) {
  const char *path = address->local.sun_path;
  char text[ADDRESS_BYTES], name[NAME_BYTES];
  // A send that names a socket carries a datagram, as to a log, and no database takes those.
  bool is_send = call->trap->test == IF_NOT_NULL;
  spell_address(address, text);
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
  else if (family == AF_UNIX) judge_local(call, &address);
  else let_run(call);
}
