// The control socket to the shim.
#pragma once
#include "base.h"

extern int control_fd;

PRINTF(1) void tell_shim(const char *format, ...);
// Hands each complete line to `obey`. Returns false once the shim is gone.
bool control_receive(void (*obey)(const char *line));
