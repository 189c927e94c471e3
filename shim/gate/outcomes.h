// The exit codes of the few processes that the daemon asks about. The gate is not their parent.
#pragma once
#include "calls.h"
#include <poll.h>

void watch_outcome(const struct call *call);
struct pollfd outcomes_poll(void);
// Sends `exited` for each that has exited, if its code can still be learned.
void report_outcomes(void);
