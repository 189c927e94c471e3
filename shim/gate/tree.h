// Stops, lists and ends the processes below the gate.
#pragma once
#include "frames.h"

bool tree_is_frozen(void);
// Returns when every thread has stopped and nothing new appears, or when it has tried for long enough.
void freeze_tree(void);
void thaw_tree(void);
// Takes PID:START fields. Processes outside the tree are left alone.
void kill_listed(struct fields fields);
// Adds PROCESS for each live process, and then sends it the signal unless that is 0.
void frame_tree(struct buffer *frame, int signal);
// Kills until `reap` says that no child is left, or until it has tried for long enough.
void kill_tree(bool (*reap)(void));
