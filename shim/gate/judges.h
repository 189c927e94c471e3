// One judge for each family of traps, each in a judge-*.c of its own.
#pragma once
#include "replies.h"
#include "resolve.h"

void judge_exec(const struct call *call);
void judge_file(const struct call *call);
// Running a file reads it. Returns whether the daemon is asked about that, and `next_judge` then gets an allowed call.
bool asks_about_reading(const struct call *call, const struct place *file, judge_function *next_judge);
void judge_connect(const struct call *call);
void judge_signal(const struct call *call);

void guard_shim(int pid);
