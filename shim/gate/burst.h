// File calls come in bursts, as when a tree is copied or deleted. For a moment the gate then waits for calls alone,
// which saves a poll each, and remembers which folders are far from anything watched, which saves naming each file.
#pragma once
#include "calls.h"

// After a file call. Serves more of them if they are coming fast, and returns within a few milliseconds.
void serve_burst(void (*serve)(const struct call *call));
// True when the call is sure to be of no interest. False says nothing.
bool is_in_clear_folder(const struct call *call);
