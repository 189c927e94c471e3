// The registers are changed, never the memory: after vfork that is still the host's.
#include "eject.h"
#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

struct ejection {
  int thread, code;
  uint64_t after_call;
};
static struct buffer ejected;

bool eject(const struct call *call, int code) {
  if (call->data.arch != ARCH_NATIVE || !is_waiting(call) || ptrace(PTRACE_SEIZE, call->thread, 0, 0) < 0) return false;
  // The stop comes before the refused call returns to the program.
  ptrace(PTRACE_INTERRUPT, call->thread, 0, 0);
  struct ejection ejection = {call->thread, code, call->data.instruction};
  buffer_add(&ejected, &ejection, sizeof ejection);
  return true;
}

// Points the thread back at its own system call instruction, with exit_group in place of the exec.
static void aim_at_exit(struct user_regs_struct *registers, const struct ejection *ejection) {
#if defined(__x86_64__)
  registers->rip = ejection->after_call - 2;
  registers->rax = SYS_exit_group;
  registers->orig_rax = UINT64_MAX;
  registers->rdi = (uint64_t)ejection->code;
#else
  registers->pc = ejection->after_call - 4;
  registers->regs[8] = SYS_exit_group;
  registers->regs[0] = (uint64_t)ejection->code;
#endif
}

bool finish_ejecting(int thread) {
  EACH(struct ejection, ejection, ejected) {
    if (ejection->thread != thread) continue;
    struct user_regs_struct registers;
    struct iovec set = {&registers, sizeof registers};
    bool is_traced = ptrace(PTRACE_GETREGSET, thread, (void *)NT_PRSTATUS, &set) == 0;
    if (is_traced) {
      aim_at_exit(&registers, ejection);
      ptrace(PTRACE_SETREGSET, thread, (void *)NT_PRSTATUS, &set);
      ptrace(PTRACE_DETACH, thread, 0, 0);
    }
    buffer_cut(&ejected, (size_t)((char *)ejection - ejected.bytes), sizeof *ejection);
    return is_traced;
  }
  return false;
}
