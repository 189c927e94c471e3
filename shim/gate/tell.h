// Writes to descriptors that belong to others, and so may be full, closed or stopped.
#pragma once
#include "calls.h"

enum screen_rule { ANY_SCREEN, SPARE_FULL_SCREEN };

// For an exec that goes ahead. It lets the new program's stderr be told from a file that later takes its number.
void note_stderr(const struct call *call);
// Writes a line to the caller's stderr. False when it did not arrive whole, or descriptor 2 is the caller's own data.
bool tell_caller(const struct call *call, const char *message, enum screen_rule rule);
// Gives up at once when there is no room, and within a moment when the room runs out.
bool write_briefly(int fd, const char *bytes, size_t length);
