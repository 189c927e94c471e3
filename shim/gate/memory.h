// Reads a caller's memory. Each function returns 0 or an errno: EFAULT for a bad address, EPERM for a closed process.
#pragma once
#include "base.h"

// Chooses whose memory is read, and forgets all that was read before.
void memory_select(int thread, bool is_32_bit);
int read_memory(uint64_t address, void *into, size_t length);
int read_pointer(uint64_t address, uint64_t *pointer);
size_t pointer_size(void);
int read_path(uint64_t address, char into[PATH_MAX]);
// Appends the strings of an argv or an environment, each with its NUL. E2BIG where the kernel would say so.
int read_strings(uint64_t address, struct buffer *into, size_t *count);
