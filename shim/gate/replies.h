// The answers that the gate gives a call, with what must be noted or told along with each.
#pragma once
#include "calls.h"

bool let_run(const struct call *call);
// Refuses with EPERM. The caller and the daemon are told once for each process and cause.
void refuse_alone(const struct call *call, const char *cause, const char *detail, const char *explanation);
// Answers a call whose arguments gave this error when the gate read or resolved them.
void answer_undecoded(const struct call *call, int error, bool is_anything_held);
