// forbid PROGRAM ARG…: runs it as a strict container would, where the gate's preferred calls fail with EPERM.
#include "../../../shim/gate/base.h"
#include <sys/prctl.h>

int main(int argc, char **argv) {
  struct bpf_step steps[] = {
      {BPF_LOAD, 0, 0, offsetof(struct syscall_data, number)},
      {BPF_IF_EQUAL, 5, 0, NR_PIDFD_OPEN},
      {BPF_IF_EQUAL, 4, 0, NR_PIDFD_GETFD},
      {BPF_IF_EQUAL, 3, 0, NR_OPENAT2},
      {BPF_IF_EQUAL, 2, 0, SYS_process_vm_readv},
      {BPF_IF_EQUAL, 1, 0, SYS_ptrace},
      {BPF_RETURN, 0, 0, VERDICT_ALLOW},
      {BPF_RETURN, 0, 0, VERDICT_ERRNO | EPERM},
  };
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  if (argc < 2 || syscall(SYS_seccomp, SECCOMP_INSTALL, 0, &(struct bpf_program){COUNT(steps), steps}) < 0) return 2;
  return execv(argv[1], argv + 1);
}
