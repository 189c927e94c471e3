// The least that any gate costs: the product's own filter, with every trapped call let through unread.
// Usage: floor PROGRAM [ARG…]
#include "../shim/gate/traps.h"
#include <sys/wait.h>

static int child;

static void leave(int signal) {
  int status = signal;
  waitpid(child, &status, 0);
  _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

int main(int count, char **arguments) {
  // The loop below makes no call that is trapped, so it may be under the filter too.
  int fd = count > 1 ? install_filter(true, false).fd : -1;
  if (fd < 0) return perror("floor"), 1;
  listener_ioctl(fd, LISTENER_SET_FLAGS, (void *)LISTENER_SYNC_WAKE_UP);
  signal(SIGCHLD, leave);
  if (!(child = fork())) return execvp(arguments[1], arguments + 1), perror(arguments[1]), 127;
  for (;;) {
    struct notification call = {0};
    if (listener_ioctl(fd, LISTENER_RECEIVE, &call) == 0)
      listener_ioctl(fd, LISTENER_SEND, &(struct notification_reply){.id = call.id, .flags = REPLY_CONTINUE});
  }
}
