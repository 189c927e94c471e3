// Makes a process whose exec is refused exit instead. A host that sees its spawn fail throws the child's stderr away,
// and the reason with it; one that sees the child exit shows it to the model.
#pragma once
#include "calls.h"

enum { EXIT_CANNOT_EXECUTE = 126, EXIT_HOOK_WARNS = 1, EXIT_HOOK_BLOCKS = 2 };

// Call it before the refusal is sent. False where ptrace is not allowed, and then the exec fails as usual.
bool eject(const struct call *call, int code);
// Likewise, but the caller runs the program at this descriptor of its own, with the same arguments and environment.
bool exec_instead(const struct call *call, int program_fd);
// Takes a stop that waitpid reported. False when it was not one of ours.
bool finish_ejecting(int thread);
