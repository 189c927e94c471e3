// Buffers, time and /proc, for every other file.
#pragma once
#include "kernel.h"
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PRINTF(format_index) __attribute__((format(printf, format_index, format_index + 1)))
#define NEVER INT64_MAX

// `bytes` is NULL until something is added, and NUL-terminated from then on.
struct buffer {
  char *bytes;
  size_t length, capacity;
};
#define ITEMS(type, buffer) ((type *)(void *)(buffer).bytes)
#define ITEM_COUNT(type, buffer) ((buffer).length / sizeof(type))
#define EACH(type, item, buffer)                                                                                       \
  for (type *item = ITEMS(type, buffer); item && item < ITEMS(type, buffer) + ITEM_COUNT(type, buffer); item++)

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_cut(struct buffer *buffer, size_t from, size_t length);
void buffer_free(struct buffer *buffer);
// One read(), with its result.
ssize_t buffer_read(struct buffer *buffer, int fd);

// A time limit that a test can find by its label and rewrite in its copy of the binary. Nothing sets it at run time.
struct deadline {
  char label[32];
  int32_t ms;
};
#define DEADLINE(name, ms) const volatile struct deadline name = {"deadline " #name, ms}
int64_t now_ms(void);
static inline int64_t earlier(int64_t a, int64_t b) { return a < b ? a : b; }
void nap(long microseconds);
// Rings after this long, and again as often, in case the first time came just before a blocking call.
void start_timer(long microseconds);
// It interrupts only while it is heeded, since on a network file system it would interrupt a lookup too.
void heed_timer(bool is_heeded);
bool has_timer_rung(void);
void stop_timer(void);
// A whole string of decimal digits, or -1.
int64_t parse_number(const char *text);
const char *base_name(const char *path);
// What follows `folder` in `path`: "" or "/…". NULL when the path is not at or below the folder.
const char *path_below(const char *path, const char *folder);
// Closes it without changing errno.
void release_fd(int fd);

// These name files relative to /proc.
int proc_folder(void);
PRINTF(2) int proc_open(int flags, const char *format, ...);
// Reads what fits and terminates it. Returns the length, or -1.
PRINTF(3) ssize_t proc_read(char *into, size_t size, const char *format, ...);
PRINTF(2) bool proc_link(char into[PATH_MAX], const char *format, ...);
