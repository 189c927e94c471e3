// The caller's side of `run --sudo`. Nothing here has any privilege.
#include "control.h"
#include "eject.h"
#include "link.h"
#include "sudo.h"
#include "tell.h"
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>

// sudo closes every descriptor above 2, so the caller loses nothing by these.
enum { FOLDER_FD = 3, PROGRAM_FD = 4 };
static const char RELAY_EXEC_NAME[] = "/dev/fd/4";

static char instance_folder[PATH_MAX];
static struct buffer redirected;

void offer_sudo(const char *home, const char *instance) {
  snprintf(instance_folder, sizeof instance_folder, "%s/instances/%s", home, instance);
}

bool is_sudo_offered(void) { return *instance_folder; }

static bool give_caller(const struct call *call, const char *path, int number, int flags) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  struct descriptor_gift gift = {call->id, GIFT_AT_NUMBER, (uint32_t)fd, (uint32_t)number, (uint32_t)flags};
  bool was_given = fd >= 0 && listener_ioctl(listener.fd, LISTENER_GIVE, &gift) == number;
  release_fd(fd);
  return was_given;
}

void redirect_to_relay(const struct call *call) {
  if (give_caller(call, instance_folder, FOLDER_FD, 0) && give_caller(call, "/proc/self/exe", PROGRAM_FD, O_CLOEXEC) &&
      exec_instead(call, PROGRAM_FD))
    buffer_add(&redirected, &call->thread, sizeof call->thread);
  else
    tell_caller(call,
                "agency-hold: sudo was not started: `run --sudo` needs Linux 5.9, and a 64-bit caller that ptrace may "
                "attach to, which a debugger or a container can prevent. Ask a person to run this step.",
                SPARE_FULL_SCREEN);
  answer(call, EPERM);
}

bool is_relay_exec(const struct call *call, const struct file_facts *file) {
  EACH(int, thread, redirected) {
    if (*thread != call->thread) continue;
    REMOVE(thread, redirected);
    struct file_facts own;
    return syscall(SYS_statx, proc_folder(), "self/exe", 0, FACTS_BASIC, &own) == 0 && same_file(file, &own);
  }
  return false;
}

bool was_started_as_relay(void) {
  const char *name = (const char *)getauxval(AT_EXECFN);
  return name && !strcmp(name, RELAY_EXEC_NAME);
}

static void obey_shim(const char *line) {
  if (!strncmp(line, "say ", 4)) fprintf(stderr, "%s\n", line + 4);
  else if (!strncmp(line, "exited ", 7)) exit(atoi(line + 7));
  else if (!strncmp(line, "signaled ", 9)) {
    int number = atoi(line + 9);
    signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &NO_SIGNALS, NULL);
    raise(number);
    exit(128 + number);
  }
}

int relay(void) {
  static const int PASSED_ON[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
  prctl(PR_SET_NAME, "sudo");
  for (int fd = 0; fd <= STDERR_FILENO; fd++)
    if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd) return 1;
  sigset_t heard = NO_SIGNALS;
  for (size_t i = 0; i < COUNT(PASSED_ON); i++) {
    struct sigaction action;
    if (sigaction(PASSED_ON[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&heard, PASSED_ON[i]);
  }
  sigprocmask(SIG_BLOCK, &heard, NULL);
  int signals = signalfd(-1, &heard, 0);
  control_fd = connect_in(FOLDER_FD, "sudo.sock", 0);
  if (control_fd < 0) {
    fprintf(stderr,
            "agency-hold: refused: sudo cannot reach `agency-hold run` from here (%s), as in a host's own sandbox. Run "
            "it outside the sandbox, or ask a person to run this step.\n",
            strerror(errno));
    return 1;
  }
  for (;;) {
    struct pollfd ready[] = {{control_fd, POLLIN, 0}, {signals, POLLIN, 0}};
    struct signalfd_siginfo signal;
    poll(ready, COUNT(ready), -1);
    if (ready[1].revents && read(signals, &signal, sizeof signal) > 0) tell_shim("signal %u", signal.ssi_signo);
    if (ready[0].revents && !control_receive(obey_shim)) break;
  }
  fputs("agency-hold: the instance has ended, and this sudo command with it\n", stderr);
  return 1;
}
