// Notices a project's holds file on the way of a call, so that the daemon reads it before the call is judged.
// The gate never opens the file. It tells the daemon with `found`, and asks about such calls until that says `read`.
#pragma once
#include "calls.h"
#include "resolve.h"

// Each of these two says whether the call must be asked about.
// An exec acts in its folder, and in those of its program and of the paths among its arguments.
bool exec_meets_holds_file(const struct call *call, struct place *program, const struct buffer *argv);
// `name` is the changed file's. With `is_rewrite`, the call changes the content of a file that exists.
bool change_meets_holds_file(const struct call *call, const struct place *place, const char *name, bool is_rewrite);

// Whether a change in this folder must come to `change_meets_holds_file`.
bool is_near_unread_holds_file(const char *folder);
void take_read(const char *key);
