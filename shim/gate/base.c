#include "base.h"
#include <stdarg.h>
#include <sys/time.h>
#include <time.h>

enum { READ_BYTES = 1 << 16, PROC_NAME_BYTES = 64 };

static void reserve(struct buffer *buffer, size_t more) {
  if (buffer->length + more < buffer->capacity) return;
  buffer->capacity = (buffer->length + more) * 2 + 64;
  buffer->bytes = realloc(buffer->bytes, buffer->capacity);
  // Without the gate every trapped call fails, and the shim reports it.
  if (!buffer->bytes) abort();
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length) {
  reserve(buffer, length);
  if (length) memcpy(buffer->bytes + buffer->length, bytes, length);
  buffer->bytes[buffer->length += length] = 0;
}

void buffer_cut(struct buffer *buffer, size_t from, size_t length) {
  if (!length) return;
  memmove(buffer->bytes + from, buffer->bytes + from + length, buffer->length - from - length);
  buffer->bytes[buffer->length -= length] = 0;
}

void buffer_free(struct buffer *buffer) {
  free(buffer->bytes);
  *buffer = (struct buffer){0};
}

ssize_t buffer_read(struct buffer *buffer, int fd) {
  reserve(buffer, READ_BYTES);
  ssize_t got = read(fd, buffer->bytes + buffer->length, READ_BYTES);
  if (got > 0) buffer->length += (size_t)got;
  buffer->bytes[buffer->length] = 0;
  return got;
}

int64_t now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

void nap(long microseconds) { nanosleep(&(struct timespec){0, microseconds * 1000}, NULL); }

static volatile sig_atomic_t rings;

static void ring(int signal) { rings = signal; }

static void set_timer(long microseconds) {
  setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

void heed_timer(bool is_heeded) {
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  sigprocmask(is_heeded ? SIG_UNBLOCK : SIG_BLOCK, &alarm, NULL);
}

// A timer that is started inside another shares it.
static int timers;

void start_timer(long microseconds) {
  if (timers++) return;
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = ring}, NULL);
  rings = 0;
  set_timer(microseconds);
}

bool has_timer_rung(void) { return rings; }

void stop_timer(void) {
  if (--timers) return;
  set_timer(0);
  // Ignoring it drops a ring that was not heeded.
  signal(SIGALRM, SIG_IGN);
}

int64_t parse_number(const char *text) {
  size_t digits = text ? strspn(text, "0123456789") : 0;
  return digits == 0 || digits > 18 || text[digits] ? -1 : strtoll(text, NULL, 10);
}

const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *path_below(const char *path, const char *folder) {
  if (folder[0] == '/' && !folder[1]) return path[0] != '/' ? NULL : path[1] ? path : "";
  while (*folder && *folder == *path) folder++, path++;
  return !*folder && (!*path || *path == '/') ? path : NULL;
}

void release_fd(int fd) {
  int error = errno;
  if (fd >= 0) close(fd);
  errno = error;
}

// The raw call, because musl follows every O_CLOEXEC with an fcntl.
static int open_at(int folder, const char *name, int flags) {
  return (int)syscall(SYS_openat, folder, name, flags | O_CLOEXEC);
}

int proc_folder(void) {
  static int folder = -1;
  return folder >= 0 ? folder : (folder = open_at(AT_FDCWD, "/proc", O_PATH));
}

#define FORMAT_NAME(name, format)                                                                                      \
  char name[PROC_NAME_BYTES];                                                                                          \
  va_list values;                                                                                                      \
  va_start(values, format);                                                                                            \
  vsnprintf(name, sizeof name, format, values);                                                                        \
  va_end(values)

int proc_open(int flags, const char *format, ...) {
  FORMAT_NAME(name, format);
  return open_at(proc_folder(), name, flags);
}

ssize_t proc_read(char *into, size_t size, const char *format, ...) {
  FORMAT_NAME(name, format);
  int fd = open_at(proc_folder(), name, O_RDONLY);
  ssize_t got = fd < 0 ? -1 : read(fd, into, size - 1);
  into[got < 0 ? 0 : got] = 0;
  release_fd(fd);
  return got;
}

bool proc_link(char into[PATH_MAX], const char *format, ...) {
  FORMAT_NAME(name, format);
  ssize_t got = readlinkat(proc_folder(), name, into, PATH_MAX - 1);
  into[got < 0 ? 0 : got] = 0;
  return got > 0;
}
