// Calls that wait for the daemon's verdict.
#pragma once
#include "calls.h"

// Begins a frame with its type, the call's id and CALLER.
struct buffer *begin_question(const char *type, const struct call *call);
// Sends what was begun. The key, if any, may be cached; the descriptor, if any, stays open until the verdict.
void ask(const struct call *call, const struct buffer *cache_key, int kept_fd);

void take_allow(struct fields fields);
void take_refuse(struct fields fields);
void ask_again(void);
// While frozen no call may run. One that is allowed meanwhile is asked about again afterwards.
void set_questions_frozen(bool frozen);
bool has_question(int thread);
// Refuses what has waited too long, and returns when the next will have.
int64_t expire_questions(int64_t now);
