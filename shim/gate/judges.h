// One judge for each family of traps, each in a judge-*.c of its own.
#pragma once
#include "replies.h"

void judge_exec(const struct call *call);
void judge_file(const struct call *call);
void judge_connect(const struct call *call);
void judge_signal(const struct call *call);

void guard_shim(int pid);
