// How long what the agent left running may go on. Work that will end is told from a server by what it is doing.
#pragma once
#include "base.h"

// Before the gate gives up the descriptors that the agent inherits.
void note_own_input(void);
// Takes a look at the tree, and returns how long after the agent's end it may run. `is_hurried`: a signal ended the agent.
int64_t leftover_patience_ms(bool is_hurried);
