// Brings the reason for a refusal to the agent, and has the daemon bring it to the person.
#pragma once
#include "calls.h"
#include "frames.h"
#include "streams.h"

// For an exec that goes ahead. It lets the new program's stderr be told from a file that later takes its number.
void note_stderr(const struct call *call);
// Writes a line to the caller's stderr. False when it did not arrive whole, or descriptor 2 is the caller's own data.
bool tell_caller(const struct call *call, const char *message, enum screen_rule rule);
// Tells the caller and the command that it is part of, and the daemon who has not heard. False when neither has.
bool tell_refusal(const struct call *call, const char *message, enum screen_rule rule);
// The same, for a process whose request the relay has refused.
void take_tell(struct fields fields);
