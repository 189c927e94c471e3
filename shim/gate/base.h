// Buffers, text, time and /proc, for every other file.
#pragma once
#include "kernel.h"
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PRINTF(format_index) __attribute__((format(printf, format_index, format_index + 1)))
#define NEVER INT64_MAX
#define NO_SIGNALS ((sigset_t){0})

// `bytes` is NULL until something is added, and NUL-terminated from then on.
struct buffer {
  char *bytes;
  size_t length, capacity;
};
#define ITEMS(type, buffer) ((type *)(void *)(buffer).bytes)
#define ITEM_COUNT(type, buffer) ((buffer).length / sizeof(type))
#define EACH(type, item, buffer)                                                                                       \
  for (type *item = ITEMS(type, buffer); item && item < ITEMS(type, buffer) + ITEM_COUNT(type, buffer); item++)
#define REMOVE(item, buffer) buffer_cut(&(buffer), (size_t)((char *)(item) - (buffer).bytes), sizeof *(item))

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_set(struct buffer *buffer, const void *bytes, size_t length);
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
int64_t clock_us(clockid_t clock);
static inline int64_t now_ms(void) { return clock_us(CLOCK_MONOTONIC) / 1000; }
static inline int64_t earlier(int64_t a, int64_t b) { return a < b ? a : b; }
void nap(long microseconds);
// Rings after this long, and again as often, in case the first time came just before a blocking call.
void start_timer(long microseconds);
// It interrupts only while it is heeded, since on a network file system it would interrupt a lookup too.
void heed_timer(bool is_heeded);
bool has_timer_rung(void);
void stop_timer(void);

// Formats a few numbers or a short name, as printf does. The text lasts until the enclosing block ends.
#define SHORT_TEXT(...) format_short((char[SHORT_TEXT_BYTES]){0}, __VA_ARGS__)
enum { SHORT_TEXT_BYTES = 64 };
PRINTF(2) const char *format_short(char into[SHORT_TEXT_BYTES], const char *format, ...);
// What follows the prefix, or NULL when the text does not begin with it.
char *after_prefix(const char *text, const char *prefix);
// The list ends with NULL.
bool is_one_of(const char *text, const char *const *list);
// FNV-1a, for tables. It is no defence against a chosen collision.
uint64_t hash_of(const void *bytes, size_t length, uint64_t seed);
// A whole string of decimal digits, or -1.
int64_t parse_number(const char *text);
const char *base_name(const char *path);
// What follows `folder` in `path`: "" or "/…". NULL when the path is not at or below the folder.
const char *path_below(const char *path, const char *folder);
int open_at(int folder, const char *name, int flags);
// Closes it without changing errno.
void release_fd(int fd);

// These name files relative to /proc.
int proc_folder(void);
static inline int proc_open(int flags, const char *name) { return open_at(proc_folder(), name, flags); }
// Reads what fits and terminates it. Returns the length, or -1.
ssize_t proc_read(char *into, size_t size, const char *name);
bool proc_link(char into[PATH_MAX], const char *name);

// Each process, thread or descriptor in a folder of /proc. The loop must run to its end, which closes the folder.
#define EACH_NUMBERED(entry, name)                                                                                     \
  for (struct numbered entry = {.folder = fdopendir(proc_open(O_RDONLY | O_DIRECTORY, name))}; next_numbered(&entry);)
struct numbered {
  DIR *folder;
  int number;
  uint64_t inode;
};
bool next_numbered(struct numbered *entry);
