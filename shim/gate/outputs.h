// Where an agent reads the result of a command: the stderr that the command's first process was started with.
#pragma once
#include "process.h"
#include "streams.h"

enum { MOST_ANCESTORS = 64 };

// A process and then its ancestors, as far as they are below the gate.
struct lineage {
  size_t count;
  struct process members[MOST_ANCESTORS];
};
void trace_lineage(int pid, struct lineage *lineage);

// For an exec that leads a session, or has a stderr that it did not inherit. The first is the agent's own.
void note_output(int pid);
// That is the person's terminal, or the stderr of `run`.
bool is_agents_stderr(struct stream stream);

enum reach { REACHED_NONE, REACHED_SOME, REACHED_ALL };
// Writes to the output of each command that the lineage is part of. One that is `except` is left out, as not reached.
enum reach tell_commands(const struct lineage *lineage, struct stream except, const char *message);
