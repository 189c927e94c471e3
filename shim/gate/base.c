#include "base.h"
#include <stdarg.h>
#include <sys/time.h>

enum { READ_BYTES = 1 << 16 };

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

void buffer_set(struct buffer *buffer, const void *bytes, size_t length) {
  buffer->length = 0;
  buffer_add(buffer, bytes, length);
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

int64_t clock_us(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

void nap(long microseconds) { nanosleep(&(struct timespec){0, microseconds * 1000}, NULL); }

static volatile sig_atomic_t rings;

static void ring(int signal) { rings = signal; }

static void set_timer(long microseconds) {
  setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

void heed_timer(bool is_heeded) {
  sigset_t alarm = NO_SIGNALS;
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

const char *format_short(char into[SHORT_TEXT_BYTES], const char *format, ...) {
  va_list values;
  va_start(values, format);
  vsnprintf(into, SHORT_TEXT_BYTES, format, values);
  va_end(values);
  return into;
}

char *after_prefix(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) ? NULL : (char *)text + strlen(prefix);
}

bool is_one_of(const char *text, const char *const *list) {
  while (*list && strcmp(text, *list)) list++;
  return *list;
}

uint64_t hash_of(const void *bytes, size_t length, uint64_t seed) {
  uint64_t hash = 14695981039346656037u + seed * 0x9e3779b97f4a7c15u;
  for (size_t i = 0; i < length; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 1099511628211u;
  return hash;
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
int open_at(int folder, const char *name, int flags) {
  return (int)syscall(SYS_openat, folder, name, flags | O_CLOEXEC);
}

int proc_folder(void) {
  static int folder = -1;
  return folder >= 0 ? folder : (folder = open_at(AT_FDCWD, "/proc", O_PATH));
}

ssize_t proc_read(char *into, size_t size, const char *name) {
  int fd = proc_open(O_RDONLY, name);
  ssize_t got = fd < 0 ? -1 : read(fd, into, size - 1);
  into[got < 0 ? 0 : got] = 0;
  release_fd(fd);
  return got;
}

bool proc_link(char into[PATH_MAX], const char *name) {
  ssize_t got = readlinkat(proc_folder(), name, into, PATH_MAX - 1);
  into[got < 0 ? 0 : got] = 0;
  return got > 0;
}

bool next_numbered(struct numbered *entry) {
  if (!entry->folder) return false;
  for (struct dirent *next; (next = readdir(entry->folder));) {
    entry->number = (int)parse_number(next->d_name);
    entry->inode = next->d_ino;
    if (entry->number >= 0) return true;
  }
  closedir(entry->folder);
  return false;
}
