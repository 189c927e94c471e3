#include "outcomes.h"
#include "link.h"
#include "process.h"
#include <sys/epoll.h>
#include <sys/wait.h>

struct watched {
  int pidfd;
  struct process process;
};
static struct buffer watched;
static int exits = -1;

void watch_outcome(const struct call *call) {
  int pid = process_of_thread(call->thread);
  struct watched one = {.pidfd = open_pidfd(pid)};
  if (exits < 0) exits = epoll_create1(EPOLL_CLOEXEC);
  // While its call waits, the pid is still the caller's.
  bool is_watched = read_process(pid, &one.process) && is_waiting(call) &&
                    epoll_ctl(exits, EPOLL_CTL_ADD, one.pidfd, &(struct epoll_event){.events = EPOLLIN}) == 0;
  if (is_watched) buffer_add(&watched, &one, sizeof one);
  else release_fd(one.pidfd);
}

struct pollfd outcomes_poll(void) { return (struct pollfd){watched.length ? exits : -1, POLLIN, 0}; }

// As waitpid gives it, or -1. Before Linux 6.15 it is lost once the parent has waited.
static int status_of(const struct watched *one) {
  char line[1024];
  struct process zombie;
  // The status is the last field.
  if (proc_read(line, sizeof line, SHORT_TEXT("%d/stat", one->process.pid)) > 0 && parse_stat(line, &zombie) &&
      zombie.start == one->process.start)
    return atoi(strrchr(line, ' '));
  struct pidfd_facts facts = {.known = PIDFD_KNOWS_EXIT};
  bool is_known = syscall(SYS_ioctl, one->pidfd, PIDFD_READ_FACTS, &facts) == 0 && facts.known & PIDFD_KNOWS_EXIT;
  return is_known ? facts.status : -1;
}

void report_outcomes(void) {
  static struct buffer frame;
  for (size_t i = ITEM_COUNT(struct watched, watched); i-- > 0;) {
    struct watched *one = &ITEMS(struct watched, watched)[i];
    if (poll(&(struct pollfd){one->pidfd, POLLIN, 0}, 1, 0) <= 0) continue;
    int status = status_of(one);
    if (status >= 0 && WIFEXITED(status)) {
      FRAME_BEGIN(&frame, "exited", NUMBER(one->process.pid), NUMBER(one->process.start), NUMBER(WEXITSTATUS(status)));
      link_send(&frame);
    }
    epoll_ctl(exits, EPOLL_CTL_DEL, one->pidfd, NULL);
    close(one->pidfd);
    REMOVE(one, watched);
  }
}
