// Spots the processes that may be build daemons, by the policy's words. The daemon says whether one is.
#pragma once
#include "calls.h"
#include "census.h"

// Asks first if the call may reach a build daemon outside the tree. Otherwise, or once allowed, it is `judge_connect`.
void judge_listener(const struct call *call);
// Whether all that lives in the tree is a build daemon that only waits for clients, or is below one.
bool has_only_daemons(const struct census *census);
