// File calls come in bursts, as when a tree is copied or deleted. For a moment the gate then waits for calls alone,
// which saves a poll each, and remembers where each folder is in the filter, so that a file is judged by its last name.
#pragma once
#include "calls.h"

// Serves the call, and more if file calls are coming fast. Returns within a few milliseconds.
void serve_with_burst(struct call *call, judge_function *serve);
// True when the call is sure to be of no interest. False says nothing.
bool is_surely_unwatched(const struct call *call);
