// The frames of docs/gate-protocol.md: a 32-bit little-endian length, then NUL-terminated fields.
#pragma once
#include "base.h"

// A frame that is being written is a buffer of its fields; `frame_append` puts the length before them.
// These two take texts, up to any that is NULL. The first text of a frame is its type.
#define FRAME_BEGIN(frame, ...) ((frame)->length = 0, FRAME_ADD(frame, __VA_ARGS__))
#define FRAME_ADD(frame, ...) frame_texts(frame, (const char *[]){__VA_ARGS__, NULL})
#define NUMBER(number) SHORT_TEXT("%lld", (long long)(number))
void frame_texts(struct buffer *frame, const char *const *texts);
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
