// The frames of docs/gate-protocol.md: a 32-bit little-endian length, then NUL-terminated fields.
#pragma once
#include "base.h"

// A frame that is being written is a buffer of its fields; `frame_append` puts the length before them.
void frame_begin(struct buffer *frame, const char *type);
void frame_text(struct buffer *frame, const char *text);
void frame_number(struct buffer *frame, int64_t number);
void frame_append(struct buffer *stream, const struct buffer *frame);

struct fields {
  const char *next, *end;
};
enum { FRAME_INCOMPLETE = 0, FRAME_MALFORMED = -1 };
// The size of the first frame in these bytes, or one of the two above.
ssize_t frame_decode(const char *bytes, size_t length, struct fields *fields);
struct fields fields_of(const struct buffer *buffer);
// NULL after the last.
const char *next_field(struct fields *fields);
