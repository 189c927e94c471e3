#include "replies.h"
#include "link.h"
#include "sudo.h"
#include "tell.h"

enum { REMEMBERED_REFUSALS = 64 };

bool let_run(const struct call *call) {
  if (call->trap && call->trap->kind == TRAP_EXEC) note_stderr(call);
  if (call->is_sudo) return redirect_to_relay(call), true;
  return pass_to_kernel(call);
}

static bool is_news(const struct process *caller, const char *cause) {
  static struct refusal {
    int pid;
    int64_t start;
    const char *cause;
  } recent[REMEMBERED_REFUSALS];
  static size_t count;
  for (size_t i = 0; i < count && i < COUNT(recent); i++)
    if (recent[i].pid == caller->pid && recent[i].start == caller->start && !strcmp(recent[i].cause, cause))
      return false;
  recent[count++ % COUNT(recent)] = (struct refusal){caller->pid, caller->start, cause};
  return true;
}

void refuse_alone(const struct call *call, const char *cause, const char *detail, const char *explanation) {
  static struct buffer frame;
  struct process caller = caller_of(call);
  if (is_waiting(call) && is_news(&caller, cause)) {
    char message[512];
    snprintf(message, sizeof message, "agency-hold: refused: %s", explanation);
    tell_refusal(call, message, SPARE_FULL_SCREEN);
    FRAME_BEGIN(&frame, "refused", NUMBER(caller.pid), cause, detail);
    link_report(&frame);
  }
  answer(call, EPERM);
}

void answer_undecoded(const struct call *call, int error, bool is_anything_held) {
  bool fails_by_itself = error == ENOENT || error == ENOTDIR || error == ELOOP || error == EBADF || error == EINVAL ||
                         error == ENAMETOOLONG;
  if (fails_by_itself || !is_anything_held) pass_to_kernel(call);
  // The kernel would say the same, unless the caller can reach what the gate cannot.
  else if (error == EFAULT || error == EACCES || error == E2BIG) answer(call, error);
  else {
    char name[32];
    proc_read(name, sizeof name, SHORT_TEXT("%d/comm", call->thread));
    name[strcspn(name, "\n")] = 0;
    refuse_alone(call, "unreadable", name,
                 "something is held, and this process cannot be inspected (its program is not readable, or it runs as "
                 "another user). A person can release the holds, or run this step themselves.");
  }
}
