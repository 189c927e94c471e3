#include "control.h"
#include <stdarg.h>
#include <sys/socket.h>

int control_fd = -1;

void tell_shim(const char *format, ...) {
  char line[PATH_MAX + 512];
  va_list values;
  va_start(values, format);
  vsnprintf(line, sizeof line - 1, format, values);
  va_end(values);
  // A file's name may be part of it.
  for (char *each = line; *each; each++)
    if ((uint8_t)*each < ' ') *each = '?';
  strcat(line, "\n");
  send(control_fd, line, strlen(line), MSG_NOSIGNAL | MSG_DONTWAIT);
}

bool control_receive(void (*obey)(const char *line)) {
  static struct buffer unread;
  ssize_t got = buffer_read(&unread, control_fd);
  if (got <= 0) return got < 0 && (errno == EAGAIN || errno == EINTR);
  for (char *end; (end = memchr(unread.bytes, '\n', unread.length));) {
    *end = 0;
    obey(unread.bytes);
    buffer_cut(&unread, 0, (size_t)(end + 1 - unread.bytes));
  }
  return true;
}
