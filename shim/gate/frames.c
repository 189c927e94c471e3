#include "frames.h"

enum { LARGEST_FRAME = 64 << 20 };

void frame_texts(struct buffer *frame, const char *const *texts) {
  for (; *texts; texts++) buffer_add(frame, *texts, strlen(*texts) + 1);
}

// Both architectures are little-endian.
void frame_append(struct buffer *stream, const struct buffer *frame) {
  uint32_t length = (uint32_t)frame->length;
  buffer_add(stream, &length, sizeof length);
  buffer_add(stream, frame->bytes, length);
}

ssize_t frame_decode(const char *bytes, size_t length, struct fields *fields) {
  uint32_t size;
  if (length < sizeof size) return FRAME_INCOMPLETE;
  memcpy(&size, bytes, sizeof size);
  if (size == 0 || size > LARGEST_FRAME) return FRAME_MALFORMED;
  if (length - sizeof size < size) return FRAME_INCOMPLETE;
  *fields = (struct fields){bytes + sizeof size, bytes + sizeof size + size};
  return fields->end[-1] ? FRAME_MALFORMED : (ssize_t)(sizeof size + size);
}

struct fields fields_of(const struct buffer *buffer) {
  return buffer->bytes ? (struct fields){buffer->bytes, buffer->bytes + buffer->length} : (struct fields){0};
}

const char *next_field(struct fields *fields) {
  if (fields->next == fields->end) return NULL;
  const char *field = fields->next;
  fields->next += strlen(field) + 1;
  return field;
}
