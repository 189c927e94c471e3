#include "kernel.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>

static int peer(void) {
  struct ucred who;
  socklen_t size = sizeof who;
  if (getsockopt(3, SOL_SOCKET, SO_PEERCRED, &who, &size) < 0) return perror("agency-hold: descriptor 3"), 2;
  return printf("%d %u\n", who.pid, who.uid) < 0;
}

static int lock(void) {
  if (flock(3, LOCK_EX | LOCK_NB) == 0) return 0;
  return errno == EWOULDBLOCK ? 1 : (perror("agency-hold: descriptor 3"), 2);
}

static int probe(void) {
  struct bpf_step allow = {BPF_RETURN, 0, 0, VERDICT_ALLOW};
  struct bpf_program program = {1, &allow};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  if (syscall(SYS_seccomp, SECCOMP_INSTALL, FILTER_NEW_LISTENER, &program) >= 0) return 0;
  fprintf(stderr, "agency-hold: no seccomp listener (%s); use --enforce text\n", strerror(errno));
  return 1;
}

int main(int argc, char **argv) {
  const char *verb = argc > 1 ? argv[1] : "";
  if (!strcmp(verb, "peer")) return peer();
  if (!strcmp(verb, "lock")) return lock();
  if (!strcmp(verb, "probe")) return probe();
  fprintf(stderr, "agency-hold: the gate has no command '%s'\n", verb);
  return 2;
}
