// The gate: what Node cannot do. docs/gate-protocol.md describes each command.
#include "commands.h"
#include "launch.h"
#include "streams.h"
#include "sudo.h"
#include <sys/wait.h>

// The build looks for this to tell whether the binary is from today's sources.
#ifdef BUILD_STAMP
__attribute__((used)) static const char STAMP[] = BUILD_STAMP;
#endif

static int probe(void) {
  static struct launch trial = {.with_files = true};
  if (launch_agent(&trial)) return waitpid(trial.agent.pid, NULL, 0), 0;
  fprintf(stderr, "agency-hold: %s\n", trial.obstacle);
  if (trial.fix) puts(trial.fix);
  return 1;
}

int main(int argc, char **argv) {
  if (was_started_as_relay()) return relay();
  const char *verb = argc > 1 ? argv[1] : "";
  if (!strcmp(verb, "run")) return run(argv + 2);
  if (!strcmp(verb, "hook")) return hook(argv + 2);
  if (!strcmp(verb, "probe")) return probe();
  if (!strcmp(verb, "probe-sharing")) return share_descriptor(getpid(), STDERR_FILENO) < 0;
  fprintf(stderr, "agency-hold: the gate has no command '%s'\n", verb);
  return 2;
}
