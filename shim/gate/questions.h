// Calls that wait for the daemon's verdict.
#pragma once
#include "calls.h"

// Begins a frame with its type, the call's id and CALLER.
struct buffer *begin_question(const char *type, const struct call *call);

struct question_details {
  // What the verdict may be kept under, or NULL.
  const struct buffer *cache_key;
  // Stays open until the verdict, or -1.
  int kept_fd;
  // What a shell exits with when no verdict comes, or 0 for another program.
  int unanswered_code;
  // Judges the call further once it is allowed, or NULL if it then runs.
  judge_function *next_judge;
  // The daemon gets only a moment. Then `next_judge` takes the call, whether or not `allow` has come.
  bool is_announcement;
};
// Sends what was begun. `details` may be NULL.
void ask(const struct call *call, const struct question_details *details);

// Takes the daemon's answer to the question with this number. `judge` gets a call that has to wait for a person, and so
// is asked about afresh.
void take_answer(const char *type, const char *number, struct fields fields, judge_function *judge);
void ask_again(void);
// While frozen no call may run. One that is allowed meanwhile is asked about again afterwards.
void set_questions_frozen(bool frozen);
bool has_question(int thread);
bool has_questions(void);
// Refuses what has waited too long, and returns when the next will have.
int64_t expire_questions(int64_t now);
