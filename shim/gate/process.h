// One process, as /proc describes it.
#pragma once
#include "frames.h"

struct process {
  int pid, parent, group, session, threads;
  char state;
  // It was forked and has not called exec.
  bool is_fresh_fork;
  // With the pid, this tells it from a later process that has the same pid.
  int64_t start;
  // The processor time that it and the children that it has waited for have used, in clock ticks.
  int64_t ticks;
};

bool parse_stat(const char *line, struct process *process);
bool read_process(int pid, struct process *process);
bool is_thread_of(int thread, int pid);
int process_of_thread(int thread);
// The first number after a label such as "\nTgid:" in the thread's status, or -1.
int64_t status_number(int thread, const char *label);
// A zombie leader may still have threads that run.
static inline bool is_dead(const struct process *process) {
  return strchr("ZX", process->state) && process->threads <= 1;
}
// Whether it is dead, or its pid is no longer its own.
bool is_gone(const struct process *process);
// Never reaches another process that has taken the pid.
bool signal_process(const struct process *process, int signal);
// Adds the six fields of PROCESS.
void frame_process(struct buffer *frame, const struct process *process);
