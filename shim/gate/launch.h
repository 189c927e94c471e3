// Starts the agent under the filter. It never runs without it.
#pragma once
#include "process.h"

enum { EXIT_REFUSED = 77 };

struct launch {
  // Without a file, the child only proves that it can be supervised.
  char *file, **argv;
  bool with_files, with_reads, at_terminal;
  // `PID:START` of the relay whose sudo command this is.
  const char *relay;

  struct process agent;
  int failure_code;
  char failure[PATH_MAX + 300];
  // The two parts of a failure that is the machine's.
  char obstacle[200];
  const char *fix;
};

// Returns once the exec has succeeded or failed, and sets `listener`.
bool launch_agent(struct launch *launch);
// Lets go of the descriptors that were meant for the agent, so that their other ends see it close them.
void drop_inherited_descriptors(void);
