#include "tell.h"
#include <poll.h>
#include <sys/socket.h>
#include <sys/sysmacros.h>
#include <termios.h>

enum { LONGEST_WRITE_US = 10000 };

// O_NONBLOCK would change the descriptor for its owner too, so a timer cuts the write short instead.
bool write_briefly(int fd, const char *bytes, size_t length) {
  ssize_t written = send(fd, bytes, length, MSG_DONTWAIT | MSG_NOSIGNAL);
  if (written >= 0 || errno != ENOTSOCK) return written == (ssize_t)length;
  struct pollfd room = {fd, POLLOUT, 0};
  if (poll(&room, 1, 0) != 1 || room.revents != POLLOUT) return false;
  start_timer(LONGEST_WRITE_US);
  heed_timer(true);
  written = write(fd, bytes, length);
  heed_timer(false);
  stop_timer();
  return written == (ssize_t)length;
}

static int share_stderr(int thread) {
  int pidfd = open_pidfd(process_of_thread(thread));
  int fd = pidfd < 0 ? -1 : (int)syscall(NR_PIDFD_GETFD, pidfd, STDERR_FILENO, 0);
  release_fd(pidfd);
  return fd;
}

// For containers that forbid pidfd_getfd. It cannot open a socket.
static int reopen_stderr(int thread) {
  char name[32];
  struct file_facts link;
  snprintf(name, sizeof name, "%d/fd/2", thread);
  bool is_for_writing = read_facts(proc_folder(), name, &link) == 0 && link.mode & S_IWUSR;
  return is_for_writing ? proc_open(O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY, "%s", name) : -1;
}

bool tell_caller(const struct call *call, const char *message, enum screen_rule rule) {
  static struct buffer line;
  int shared = share_stderr(call->thread), fd = shared >= 0 ? shared : reopen_stderr(call->thread);
  struct stat file;
  struct termios modes;
  bool was_told = false;
  if (fd >= 0 && is_waiting(call) && fstat(fd, &file) == 0) {
    bool is_null = S_ISCHR(file.st_mode) && file.st_rdev == makedev(1, 3);
    bool is_full_screen = S_ISCHR(file.st_mode) && tcgetattr(fd, &modes) == 0 && !(modes.c_lflag & ICANON);
    line.length = 0;
    buffer_add(&line, message, strlen(message));
    if (!line.length || line.bytes[line.length - 1] != '\n') buffer_add(&line, "\n", 1);
    if (!is_null && !(is_full_screen && rule == SPARE_FULL_SCREEN))
      was_told = write_briefly(fd, line.bytes, line.length);
    // The caller's own offset has not moved, so its next words may overwrite these.
    if (shared < 0 && S_ISREG(file.st_mode)) was_told = false;
  }
  release_fd(fd);
  return was_told;
}
