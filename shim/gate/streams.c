#include "streams.h"
#include "process.h"
#include <poll.h>
#include <sys/socket.h>
#include <sys/sysmacros.h>
#include <termios.h>

enum { LONGEST_WRITE_US = 10000 };

struct stream stream_of(int pid, int fd) {
  const char *name = SHORT_TEXT("%d/fd/%d", pid, fd);
  struct file_facts facts;
  if (syscall(SYS_statx, proc_folder(), name, FACTS_AS_CACHED, FACTS_BASIC, &facts) < 0) return (struct stream){0};
  return (struct stream){facts.inode, facts.major, facts.minor, facts.mode};
}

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

int share_descriptor(int thread, int their_fd) {
  int pidfd = open_pidfd(process_of_thread(thread));
  int fd = pidfd < 0 ? -1 : (int)syscall(NR_PIDFD_GETFD, pidfd, their_fd, 0);
  release_fd(pidfd);
  return fd;
}

// For containers that forbid pidfd_getfd. It cannot open a socket.
static int reopen(int thread, int their_fd) {
  const char *name = SHORT_TEXT("%d/fd/%d", thread, their_fd);
  struct file_facts link;
  bool is_for_writing = read_facts(proc_folder(), name, &link) == 0 && link.mode & S_IWUSR;
  return is_for_writing ? proc_open(O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY, name) : -1;
}

static bool is_network_connection(int fd) {
  int domain;
  return getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain}) == 0 && domain != AF_UNIX;
}

bool write_line(int thread, int their_fd, const char *message, enum screen_rule rule) {
  static struct buffer line;
  int shared = share_descriptor(thread, their_fd), fd = shared >= 0 ? shared : reopen(thread, their_fd);
  struct stat file;
  struct termios modes;
  bool has_arrived = false;
  if (fd >= 0 && fstat(fd, &file) == 0) {
    bool is_null = S_ISCHR(file.st_mode) && file.st_rdev == makedev(1, 3);
    bool is_full_screen = S_ISCHR(file.st_mode) && tcgetattr(fd, &modes) == 0 && !(modes.c_lflag & ICANON);
    bool is_data = S_ISBLK(file.st_mode) || is_network_connection(fd);
    buffer_set(&line, message, strlen(message));
    if (!line.length || line.bytes[line.length - 1] != '\n') buffer_add(&line, "\n", 1);
    if (!is_null && !is_data && !(is_full_screen && rule == SPARE_FULL_SCREEN))
      has_arrived = write_briefly(fd, line.bytes, line.length);
    // The owner's offset has not moved, so its next words may overwrite these.
    if (shared < 0 && S_ISREG(file.st_mode)) has_arrived = false;
  }
  release_fd(fd);
  return has_arrived;
}
