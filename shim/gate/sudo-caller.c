// Root's side of `run --sudo`. Root only installs the filter: the child becomes the caller again and runs the real
// sudo, so sudoers judges the real command. What the caller chose is data here, and takes effect only under the filter.
#include "control.h"
#include "frames.h"
#include "sudo.h"
#include <grp.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { STREAMS = 3 };

static struct {
  int streams[STREAMS], folder;
  uid_t user;
  gid_t group;
  mode_t mask;
  struct buffer groups;
  char **environment;
} caller;

static _Noreturn void give_up(const char *what) {
  tell_shim("failed 1 sudo was not started: its gate could not %s (%s)", what, strerror(errno));
  exit(1);
}

static struct buffer read_whole(int pid, const char *name) {
  struct buffer whole = {0};
  int fd = proc_open(O_RDONLY, SHORT_TEXT("%d/%s", pid, name));
  ssize_t got;
  while ((got = buffer_read(&whole, fd)) > 0) continue;
  if (got < 0) give_up("read the caller, which needs CAP_SYS_PTRACE");
  close(fd);
  return whole;
}

// `inserted` goes after the first string.
static char **list_of(struct buffer strings, const char *inserted) {
  struct buffer list = {0};
  struct fields fields = fields_of(&strings);
  for (const char *each; (each = next_field(&fields)); inserted = NULL) {
    buffer_add(&list, &each, sizeof each);
    if (inserted) buffer_add(&list, &inserted, sizeof inserted);
  }
  buffer_add(&list, &(char *){NULL}, sizeof(char *));
  return ITEMS(char *, list);
}

// These run no command and ask for nothing, and sudo takes no -n with them.
static bool takes_no_other_option(struct buffer arguments) {
  static const char *const ALONE[] = {"-h", "--help", "-V", "--version", "-k", "--reset-timestamp", "-K",
                                      "--remove-timestamp", NULL};
  struct fields fields = fields_of(&arguments);
  next_field(&fields);
  const char *option = next_field(&fields);
  return option && is_one_of(option, ALONE) && !next_field(&fields);
}

static char *after_label(const struct buffer *status, const char *label) {
  char *found = strstr(status->bytes, label);
  if (!found) errno = ENOENT, give_up("read the caller's identity");
  return found + strlen(label);
}

static void read_identity(int pid) {
  struct buffer status = read_whole(pid, "status");
  caller.user = (uid_t)strtoul(after_label(&status, "\nUid:"), NULL, 10);
  caller.group = (gid_t)strtoul(after_label(&status, "\nGid:"), NULL, 10);
  caller.mask = (mode_t)strtoul(after_label(&status, "\nUmask:"), NULL, 8);
  for (char *next = after_label(&status, "\nGroups:"), *end;; next = end) {
    gid_t group = (gid_t)strtoul(next, &end, 10);
    if (end == next) break;
    buffer_add(&caller.groups, &group, sizeof group);
  }
  buffer_free(&status);
  const char *invoker = getenv("SUDO_UID");
  if (!invoker || parse_number(invoker) != caller.user) errno = EPERM, give_up("act for another user");
}

static bool drop_privileges(void) {
  return setgroups(ITEM_COUNT(gid_t, caller.groups), ITEMS(gid_t, caller.groups)) == 0 && setgid(caller.group) == 0 &&
         setuid(caller.user) == 0;
}

static char *prompt;
static bool has_word;

static void take_word(const char *line) {
  has_word = true;
  if (!strncmp(line, "authenticate ", 13)) prompt = strdup(line + 13);
}

// sudo remembers a password by its parent and session, so this spares the command's own sudo from asking. It reads the
// password from the shim, on a descriptor that nothing under the filter ever has.
static void authenticate(char *sudo) {
  int status, pid = fork();
  if (pid == 0) {
    // Where a stream is a terminal, sudo remembers by the first such in place of the parent.
    for (int fd = STREAMS; fd-- > 0;)
      if (isatty(caller.streams[fd])) dup2(caller.streams[fd], STDOUT_FILENO);
    if (drop_privileges()) execve(sudo, (char *[]){"sudo", "-S", "-p", prompt, "-v", NULL}, (char *[]){NULL});
    _exit(1);
  }
  if (pid < 0 || waitpid(pid, &status, 0) < 0 || status) exit(1);
}

char **adopt_caller(const char *relay_id, char *sudo) {
  struct stat input, control;
  if (fstat(STDIN_FILENO, &input) < 0 || fstat(control_fd, &control) < 0 || !S_ISSOCK(input.st_mode) ||
      !S_ISSOCK(control.st_mode)) {
    fputs("agency-hold: sudoers logs input or output, which would record the password and cuts the gate off\n", stderr);
    exit(1);
  }
  char *colon;
  int pid = (int)strtol(relay_id, &colon, 10), pidfd = open_pidfd(pid);
  read_identity(pid);
  // The command never asks for a password: the agent has its stdin.
  struct buffer arguments = read_whole(pid, "cmdline");
  char **argv = list_of(arguments, takes_no_other_option(arguments) ? NULL : "-n");
  caller.environment = list_of(read_whole(pid, "environ"), NULL);
  if ((caller.folder = proc_open(O_PATH, SHORT_TEXT("%d/cwd", pid))) < 0) give_up("open the caller's folder");
  for (int fd = 0; fd < STREAMS; fd++)
    if ((caller.streams[fd] = (int)syscall(NR_PIDFD_GETFD, pidfd, fd, 0)) < 0) give_up("take the caller's streams");
  struct process now;
  if (*colon != ':' || !read_process(pid, &now) || now.start != parse_number(colon + 1) || !argv[0])
    errno = ESRCH, give_up("find the caller");
  close(pidfd);

  tell_shim("root");
  while (!has_word)
    if (!control_receive(take_word)) exit(1);
  if (prompt) authenticate(sudo);
  return argv;
}

bool become_caller(void) {
  for (int fd = 0; fd < STREAMS; fd++)
    if (dup2(caller.streams[fd], fd) < 0) return false;
  umask(caller.mask);
  environ = caller.environment;
  return fchdir(caller.folder) == 0 && drop_privileges();
}

void release_caller(void) {
  for (int fd = 0; fd < STREAMS; fd++) close(caller.streams[fd]);
  close(caller.folder);
}
