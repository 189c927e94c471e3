#include "launch.h"
#include "memory.h"
#include "replies.h"
#include "sudo.h"
#include "terminal.h"
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <sys/wait.h>

// What the child says: first how the filter went, and then only if its exec failed.
struct news {
  struct listener listener;
  int error;
};
union attachment {
  struct cmsghdr header;
  char bytes[CMSG_SPACE(sizeof(int))];
};

static void send_news(int channel, struct news news) {
  union attachment attachment = {.bytes = {0}};
  struct msghdr message = {.msg_iov = &(struct iovec){&news, sizeof news}, .msg_iovlen = 1};
  if (!news.error) {
    attachment.header.cmsg_len = CMSG_LEN(sizeof(int));
    attachment.header.cmsg_level = SOL_SOCKET;
    attachment.header.cmsg_type = SCM_RIGHTS;
    memcpy(attachment.bytes + CMSG_LEN(0), &news.listener.fd, sizeof(int));
    message.msg_control = &attachment;
    message.msg_controllen = sizeof attachment;
  }
  if (sendmsg(channel, &message, 0) < 0 || news.error) _exit(EXIT_REFUSED);
}

static bool receive_news(int channel, struct news *news) {
  union attachment attachment;
  struct msghdr message = {.msg_iov = &(struct iovec){news, sizeof *news},
                           .msg_iovlen = 1,
                           .msg_control = &attachment,
                           .msg_controllen = sizeof attachment};
  if (recvmsg(channel, &message, MSG_CMSG_CLOEXEC) != sizeof *news) return false;
  news->listener.fd = -1;
  if (message.msg_controllen) memcpy(&news->listener.fd, attachment.bytes + CMSG_LEN(0), sizeof(int));
  return true;
}

static _Noreturn void become_agent(const struct launch *launch, int channel) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (launch->at_terminal) take_foreground();
  struct listener made = install_filter(launch->with_files, launch->with_reads);
  send_news(channel, (struct news){made, made.fd < 0 ? errno : 0});
  close(made.fd);
  sigprocmask(SIG_SETMASK, &NO_SIGNALS, NULL);
  if (!launch->file) execv("", (char *[]){"", NULL}), _exit(0);
  if (!launch->relay || become_caller()) execv(launch->file, launch->argv);
  if (errno == ENOEXEC && !launch->relay) {
    // A script with no #! line goes to sh, as it would from a shell. `argv` follows the file in our own arguments.
    launch->argv[0] = launch->file;
    launch->argv[-1] = "sh";
    execv("/bin/sh", launch->argv - 1);
  }
  send_news(channel, (struct news){.error = errno});
  _exit(EXIT_REFUSED);
}

// It gives this date as that of its build, whichever release it is.
static bool is_gvisor(void) {
  struct utsname system;
  return uname(&system) == 0 && (strstr(system.release, "gvisor") || strstr(system.version, "Jan 10 15:06:54 PST 2016"));
}

static bool cannot_supervise(struct launch *launch, const char *cause, int error, const char *fix) {
  if (is_gvisor()) {
    cause = "this is gVisor, which has no seccomp listeners", error = 0;
    fix = "use a sandbox that has a Linux kernel, such as a container under runc or a virtual machine";
  }
  launch->failure_code = EXIT_REFUSED;
  launch->fix = fix;
  snprintf(launch->obstacle, sizeof launch->obstacle, "the kernel gate cannot run here: %s%s%s", cause,
           error ? ": " : "", error ? strerror(error) : "");
  snprintf(launch->failure, sizeof launch->failure,
           "%s. To fix it, %s. Until then, `agency-hold run --enforce text` works without the gate, and is weaker",
           launch->obstacle, fix);
  return false;
}

static bool is_too_old(struct launch *launch) {
  return cannot_supervise(launch, "it needs Linux 5.8 or later", 0, "upgrade the kernel");
}

static bool cannot_listen(struct launch *launch, int error) {
  if (error != EBUSY)
    return cannot_supervise(launch, "it cannot install a seccomp listener", error,
                            "use a kernel and a container that allow one");
  return cannot_supervise(launch, "another seccomp listener watches this process, which can have only one", 0,
                          "start it outside any other supervisor. WSL2 has a listener with mirrored or Consomme "
                          "(VirtioProxy) networking: there, set networkingMode=nat under [wsl2] in .wslconfig, and "
                          "run `wsl --shutdown`");
}

static bool cannot_read(struct launch *launch) {
  char scope[8];
  proc_read(scope, sizeof scope, "sys/kernel/yama/ptrace_scope");
  if (*scope == '2')
    return cannot_supervise(launch, "kernel.yama.ptrace_scope is 2, so reading the agent's calls takes CAP_SYS_PTRACE",
                            0, "run `sudo sysctl kernel.yama.ptrace_scope=1`, outside any container");
  if (*scope == '3')
    return cannot_supervise(launch, "kernel.yama.ptrace_scope is 3, so nothing may read the agent's calls", 0,
                            "set kernel.yama.ptrace_scope=1 in /etc/sysctl.d, and restart the machine");
  return cannot_supervise(launch, "it may not read its own children", 0,
                          "allow ptrace in the container's or the security module's profile");
}

static bool cannot_execute(struct launch *launch, int error) {
  bool lacks_interpreter = error == ENOENT && access(launch->file, F_OK) == 0;
  launch->failure_code = error == ENOENT && !lacks_interpreter ? 127 : 126;
  snprintf(launch->failure, sizeof launch->failure, "cannot run %s: %s", launch->file,
           lacks_interpreter ? "the interpreter that it names is missing" : strerror(error));
  return false;
}

// The first trapped call is the agent's own exec, which shows whether this machine lets the gate do its work.
static bool pass_own_exec(struct launch *launch) {
  struct call call;
  char path[PATH_MAX];
  if (!receive_call(&call)) return true;
  int error = read_path(argument(&call, 1), path);
  if (error == EPERM) return cannot_read(launch);
  return let_run(&call) || errno != EINVAL || is_too_old(launch);
}

static bool await_exec(struct launch *launch, int channel) {
  struct news news = {.error = ECHILD};
  if (!receive_news(channel, &news) || news.listener.fd < 0) return cannot_listen(launch, news.error);
  listener = news.listener;
  if (launch->relay && listener.drops_privileges) {
    launch->failure_code = 1;
    strcpy(launch->failure,
           "sudo was not started: root lacks CAP_SYS_ADMIN here, as in most containers, and its gate needs that");
    return false;
  }
  // Lets the kernel switch straight between a caller and the gate (Linux 6.6), which halves the cost of a trap.
  listener_ioctl(listener.fd, LISTENER_SET_FLAGS, (void *)LISTENER_SYNC_WAKE_UP);
  for (;;) {
    // In this order: the exec closes the channel before the agent can make a call of its own.
    struct pollfd ready[] = {{listener.fd, POLLIN, 0}, {channel, POLLIN, 0}};
    poll(ready, COUNT(ready), -1);
    if (ready[1].revents) return !receive_news(channel, &news) || cannot_execute(launch, news.error);
    if (ready[0].revents & POLLIN && !pass_own_exec(launch)) return false;
  }
}

bool launch_agent(struct launch *launch) {
  struct file_facts facts;
  char self[PATH_MAX];
  int channel[2];
  if (!proc_link(self, "self") || parse_number(self) != getpid())
    return cannot_supervise(launch, "/proc does not show its processes", 0, "mount a /proc for this PID namespace");
  if (read_facts(AT_FDCWD, "/", &facts) < 0 || !(facts.known & FACTS_MOUNT)) return is_too_old(launch);
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
    return cannot_supervise(launch, "it cannot adopt orphans", errno, "use a container that allows prctl");
  int pid = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) < 0 ? -1 : fork();
  if (pid < 0) return cannot_supervise(launch, "it cannot start a process", errno, "raise the limits on processes and files");
  if (pid == 0) become_agent(launch, channel[1]);
  close(channel[1]);
  bool has_started = await_exec(launch, channel[0]);
  close(channel[0]);
  launch->agent.pid = pid;
  read_process(pid, &launch->agent);
  if (!has_started) kill(pid, SIGKILL), waitpid(pid, NULL, 0);
  return has_started;
}

void drop_inherited_descriptors(void) {
  int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  EACH_NUMBERED(fd, "self/fd") {
    if (fcntl(fd.number, F_GETFD) != 0) continue;
    if (fd.number > STDERR_FILENO) close(fd.number);
    else dup2(null, fd.number);
  }
  release_fd(null);
}
