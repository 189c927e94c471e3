#include "calls.h"
#include "link.h"
#include "memory.h"
#include "sudo.h"
#include "tell.h"
#include <time.h>

enum { REMEMBERED_REFUSALS = 64, TICKS_PER_SECOND = 100 };

struct listener listener = {.fd = -1};

uint64_t argument(const struct call *call, int which) {
  uint64_t value = which ? call->data.args[which - 1] : 0;
  return call->data.arch == ARCH_NATIVE ? value : (uint32_t)value;
}

int folder_argument(const struct call *call, int which) { return which ? (int)argument(call, which) : AT_FDCWD; }

bool receive_call(struct call *call) {
  struct notification notification = {0};
  if (listener_ioctl(listener.fd, LISTENER_RECEIVE, &notification) < 0) return false;
  *call = (struct call){.id = notification.id, .thread = (int)notification.thread, .data = notification.data};
  call->trap = find_trap(&call->data);
  memory_select(call->thread, call->data.arch != ARCH_NATIVE);
  return true;
}

bool is_waiting(const struct call *call) { return listener_ioctl(listener.fd, LISTENER_ID_VALID, &call->id) == 0; }

static bool pass_to_kernel(const struct call *call) {
  return listener_ioctl(listener.fd, LISTENER_SEND,
                        &(struct notification_reply){.id = call->id, .flags = REPLY_CONTINUE}) == 0;
}

bool let_run(const struct call *call) {
  if (call->trap && call->trap->kind == TRAP_EXEC) note_stderr(call);
  if (call->is_sudo) return redirect_to_relay(call), true;
  return pass_to_kernel(call);
}

void answer(const struct call *call, int error) {
  listener_ioctl(listener.fd, LISTENER_SEND, &(struct notification_reply){.id = call->id, .error = -error});
}

static struct process caller_of(const struct call *call) {
  struct process caller = {.pid = process_of_thread(call->thread)};
  read_process(caller.pid, &caller);
  return caller;
}

void frame_caller(struct buffer *frame, const struct call *call) {
  struct process caller = caller_of(call);
  int parents_session = caller.parent > 0 ? getsid(caller.parent) : 0;
  frame_number(frame, caller.pid);
  frame_number(frame, caller.start);
  frame_number(frame, caller.parent);
  frame_number(frame, caller.session);
  frame_number(frame, parents_session < 0 ? caller.session : parents_session);
}

void frame_caller_briefly(struct buffer *frame, const struct call *call) {
  static int described_session;
  int pid = process_of_thread(call->thread), session = getsid(pid);
  // A session's role is decided at its first exec, or its leader's.
  if (session == pid || session != described_session) {
    described_session = session;
    frame_caller(frame, call);
    return;
  }
  struct timespec now;
  clock_gettime(CLOCK_BOOTTIME, &now);
  int64_t ticks = now.tv_sec * TICKS_PER_SECOND + now.tv_nsec / (1000000000 / TICKS_PER_SECOND);
  int64_t fields[] = {pid, -ticks, 0, session, session};
  for (size_t i = 0; i < COUNT(fields); i++) frame_number(frame, fields[i]);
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
    frame_begin(&frame, "refused");
    frame_number(&frame, caller.pid);
    frame_text(&frame, cause);
    frame_text(&frame, detail);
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
    proc_read(name, sizeof name, "%d/comm", call->thread);
    name[strcspn(name, "\n")] = 0;
    refuse_alone(call, "unreadable", name,
                 "something is held, and this process cannot be inspected (its program is not readable, or it runs as "
                 "another user). A person can release the holds, or run this step themselves.");
  }
}
