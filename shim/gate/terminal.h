// The agent's PTY, on descriptor 0, and the person's terminal.
#pragma once
#include "base.h"

// Leads a new session on the PTY, with the settings of the person's terminal. False, with errno, when it cannot.
bool adopt_terminal(int persons_terminal);
// For the agent, before its exec.
void take_foreground(void);
// For the gate, once the agent has ended.
void reclaim_foreground(void);
// Undoes what a shim that died left behind.
void restore_terminal(void);
