// Execs that the daemon has allowed for as long as the facts that it went by stay true.
#pragma once
#include "calls.h"

// `question` is an `exec` frame's fields from the cwd on, and `program` tells that file from any other.
// `terms` are those of `allow … remember`.
void remember_verdict(const struct buffer *program, struct fields question, struct fields terms);
bool recalls_verdict(const struct call *call, const struct buffer *program, struct fields question);
void forget_verdicts(void);
