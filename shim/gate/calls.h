// A trapped call, and the ways to answer it. Every call that is received is answered exactly once.
#pragma once
#include "process.h"
#include "traps.h"

extern struct listener listener;

struct call {
  uint64_t id;
  int thread;
  struct syscall_data data;
  const struct trap *trap;
  // An exec that, if it is allowed, starts the relay in sudo's place.
  bool is_sudo;
  // A refusal of it is EACCES, by which programs know a file to go on without, and not EPERM.
  bool is_read;
};

// Answers a call, or asks the daemon about it.
typedef void judge_function(const struct call *call);

// Counted from 1, as in `struct trap`. One that the call does not have is 0.
uint64_t argument(const struct call *call, int which);
int folder_argument(const struct call *call, int which);

bool receive_call(struct call *call);
// While this is true, the thread's id has not passed to another.
bool is_waiting(const struct call *call);
// Only lets the kernel run it. A judge uses `let_run`.
bool pass_to_kernel(const struct call *call);
// Ends the call without running it: with this errno, or with success for 0.
void answer(const struct call *call, int error);
// An open succeeds, with a descriptor that has nothing to read. False if the call is still to be answered.
bool answer_with_blank(const struct call *call);
struct process caller_of(const struct call *call);
// Adds the five fields of CALLER.
void frame_caller(struct buffer *frame, const struct call *call);
// The same for an exec that is only listed. It saves a look in /proc where the daemon can look later.
void frame_caller_briefly(struct buffer *frame, const struct call *call);
