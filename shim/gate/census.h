// Every process on the machine, and which of them are below the gate. The gate is a subreaper, so none can leave.
// /proc/PID/task/*/children would be quicker, but many kernels lack it, and it is unreliable while processes run.
#pragma once
#include "process.h"

enum { STRANGER = 0, UNTRACED = -1 };

struct resident {
  struct process process;
  uint64_t proc_inode;
  // 1 for a child of the gate, and so on; or STRANGER; or UNTRACED when an ancestor vanished as it was read.
  int depth;
  // Not in the census before this one.
  bool is_new;
  // Set by the user of a census for a process that cannot change: the next one copies it without reading.
  bool is_final;
};

struct census {
  // In order of pid.
  struct buffer residents;
  int deepest;
};

// Replaces the census. Repeating it is cheap, since strangers and final processes are not read again.
void take_census(struct census *census);
struct resident *find_resident(const struct census *census, int pid);
static inline bool is_live_member(const struct resident *resident) {
  return resident->depth > 0 && !is_dead(&resident->process);
}
