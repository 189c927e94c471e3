#include "process.h"

enum {
  PARENT = 4,
  GROUP = 5,
  SESSION = 6,
  FLAGS = 9,
  FIRST_TIME = 14,
  LAST_TIME = 17,
  THREADS = 20,
  START = 22,
  FORKED_WITHOUT_EXEC = 0x40,
  ARGUMENT_BYTES = 4096
};

bool parse_stat(const char *line, struct process *process) {
  // The name may contain anything, brackets too.
  const char *name_end = strrchr(line, ')');
  if (!name_end || name_end[1] != ' ' || !name_end[2]) return false;
  int64_t field[START + 1];
  const char *next = name_end + 3;
  for (int i = PARENT; i <= START; i++) {
    char *end;
    field[i] = strtoll(next, &end, 10);
    if (end == next) return false;
    next = end;
  }
  *process = (struct process){.pid = (int)strtol(line, NULL, 10),
                              .parent = (int)field[PARENT],
                              .group = (int)field[GROUP],
                              .session = (int)field[SESSION],
                              .threads = (int)field[THREADS],
                              .state = name_end[2],
                              .is_fresh_fork = field[FLAGS] & FORKED_WITHOUT_EXEC,
                              .start = field[START]};
  for (int i = FIRST_TIME; i <= LAST_TIME; i++) process->ticks += (uint32_t)field[i];
  return true;
}

bool read_process(int pid, struct process *process) {
  char line[1024];
  return proc_read(line, sizeof line, SHORT_TEXT("%d/stat", pid)) > 0 && parse_stat(line, process);
}

bool is_thread_of(int thread, int pid) { return syscall(SYS_tgkill, pid, thread, 0) == 0 || errno == EPERM; }

int64_t status_number(int thread, const char *label) {
  char status[4096];
  proc_read(status, sizeof status, SHORT_TEXT("%d/status", thread));
  const char *found = strstr(status, label);
  return found ? strtoll(found + strlen(label), NULL, 10) : -1;
}

int process_of_thread(int thread) {
  if (is_thread_of(thread, thread)) return thread;
  int64_t pid = status_number(thread, "\nTgid:");
  return pid > 0 ? (int)pid : thread;
}

bool is_gone(const struct process *process) {
  struct process now;
  return !read_process(process->pid, &now) || now.start != process->start || is_dead(&now);
}

bool signal_process(const struct process *process, int signal) {
  if (process->pid <= 0) return false;
  // The descriptor pins whichever process has the pid now; the start time then says whether it is the right one.
  int pidfd = open_pidfd(process->pid);
  struct process now;
  bool is_same = read_process(process->pid, &now) && now.start == process->start;
  bool was_sent = is_same && (pidfd < 0 ? kill(process->pid, signal) : signal_pidfd(pidfd, signal)) == 0;
  release_fd(pidfd);
  return was_sent;
}

void frame_process(struct buffer *frame, const struct process *process) {
  char arguments[ARGUMENT_BYTES + 1];
  ssize_t length = proc_read(arguments, sizeof arguments, SHORT_TEXT("%d/cmdline", process->pid));
  while (length > 0 && !arguments[length - 1]) length--;
  for (ssize_t i = 0; i < length; i++)
    if (!arguments[i]) arguments[i] = 0x1f;
  FRAME_ADD(frame, NUMBER(process->pid), NUMBER(process->start), NUMBER(process->parent), NUMBER(process->session));
  FRAME_ADD(frame, (char[]){process->state, 0}, arguments);
}
