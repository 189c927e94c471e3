// Makes a process whose exec is refused exit with 126. A host that sees its spawn fail throws the child's stderr away,
// and the reason with it; one that sees the child exit shows it to the model.
#pragma once
#include "calls.h"

// Call it before the refusal is sent. Where ptrace is not allowed it does nothing, and the exec fails as usual.
void eject(const struct call *call);
// Takes a stop that waitpid reported. False when it was not one of ours.
bool finish_ejecting(int thread);
