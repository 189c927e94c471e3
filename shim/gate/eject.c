// The registers are changed, never the memory: after vfork that is still the host's.
#include "eject.h"
#include "memory.h"
#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

// The call that a thread makes in place of its exec.
struct ejection {
  int thread, number;
  uint64_t after_call, args[5];
};
static struct buffer ejected;

static bool replace_call(const struct call *call, struct ejection ejection) {
  if (call->data.arch != ARCH_NATIVE || !is_waiting(call) || ptrace(PTRACE_SEIZE, call->thread, 0, 0) < 0) return false;
  // The stop comes before the refused call returns to the program.
  ptrace(PTRACE_INTERRUPT, call->thread, 0, 0);
  ejection.thread = call->thread;
  ejection.after_call = call->data.instruction;
  buffer_add(&ejected, &ejection, sizeof ejection);
  return true;
}

bool eject(const struct call *call, int code) {
  return replace_call(call, (struct ejection){.number = SYS_exit_group, .args = {(uint64_t)code}});
}

bool exec_instead(const struct call *call, int program_fd) {
  char path[PATH_MAX];
  uint64_t address = argument(call, call->trap->path);
  memory_select(call->thread, false);
  if (read_path(address, path)) return false;
  // The end of the caller's own path serves as the empty one.
  return replace_call(call, (struct ejection){.number = SYS_execveat,
                                              .args = {(uint64_t)program_fd, address + strlen(path),
                                                       argument(call, call->trap->argv),
                                                       argument(call, call->trap->argv + 1), AT_EMPTY_PATH}});
}

// Points the thread back at its own system call instruction.
static void aim(struct user_regs_struct *registers, const struct ejection *ejection) {
  const uint64_t *args = ejection->args;
#if defined(__x86_64__)
  registers->rip = ejection->after_call - 2;
  registers->rax = (uint64_t)ejection->number;
  registers->orig_rax = UINT64_MAX;
  registers->rdi = args[0], registers->rsi = args[1], registers->rdx = args[2];
  registers->r10 = args[3], registers->r8 = args[4];
#else
  registers->pc = ejection->after_call - 4;
  registers->regs[8] = (uint64_t)ejection->number;
  memcpy(registers->regs, args, sizeof ejection->args);
#endif
}

bool finish_ejecting(int thread) {
  EACH(struct ejection, ejection, ejected) {
    if (ejection->thread != thread) continue;
    struct user_regs_struct registers;
    struct iovec set = {&registers, sizeof registers};
    bool is_traced = ptrace(PTRACE_GETREGSET, thread, (void *)NT_PRSTATUS, &set) == 0;
    if (is_traced) {
      aim(&registers, ejection);
      ptrace(PTRACE_SETREGSET, thread, (void *)NT_PRSTATUS, &set);
      ptrace(PTRACE_DETACH, thread, 0, 0);
    }
    REMOVE(ejection, ejected);
    return is_traced;
  }
  return false;
}
