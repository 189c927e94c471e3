// The gate: what Node cannot do. docs/gate-protocol.md describes each command.
#include "commands.h"
#include "launch.h"
#include "sudo.h"
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>

// The build looks for this to tell whether the binary is from today's sources.
#ifdef BUILD_STAMP
__attribute__((used)) static const char STAMP[] = BUILD_STAMP;
#endif

static int peer(void) {
  struct ucred who;
  socklen_t size = sizeof who;
  if (getsockopt(3, SOL_SOCKET, SO_PEERCRED, &who, &size) < 0) return perror("agency-hold: descriptor 3"), 2;
  return printf("%d %u\n", who.pid, who.uid) < 0;
}

static int lock(void) {
  if (flock(3, LOCK_EX | LOCK_NB) == 0) return 0;
  return errno == EWOULDBLOCK ? 1 : (perror("agency-hold: descriptor 3"), 2);
}

static int probe(void) {
  static struct launch trial = {.with_files = true};
  if (launch_agent(&trial)) return waitpid(trial.agent.pid, NULL, 0), 0;
  fprintf(stderr, "agency-hold: %s\n", trial.failure);
  return 1;
}

int main(int argc, char **argv) {
  if (was_started_as_relay()) return relay();
  const char *verb = argc > 1 ? argv[1] : "";
  if (!strcmp(verb, "run")) return run(argv + 2);
  if (!strcmp(verb, "hook")) return hook(argv + 2);
  if (!strcmp(verb, "peer")) return peer();
  if (!strcmp(verb, "lock")) return lock();
  if (!strcmp(verb, "probe")) return probe();
  fprintf(stderr, "agency-hold: the gate has no command '%s'\n", verb);
  return 2;
}
