#include "calls.h"
#include "memory.h"

enum { US_PER_TICK = 10000 };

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

bool pass_to_kernel(const struct call *call) {
  return listener_ioctl(listener.fd, LISTENER_SEND,
                        &(struct notification_reply){.id = call->id, .flags = REPLY_CONTINUE}) == 0;
}

void answer(const struct call *call, int error) {
  listener_ioctl(listener.fd, LISTENER_SEND, &(struct notification_reply){.id = call->id, .error = -error});
}

bool answer_with_blank(const struct call *call) {
  int fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
  struct descriptor_gift gift = {.id = call->id, .ours = (uint32_t)fd, .their_flags = O_CLOEXEC};
  int theirs = fd < 0 ? -1 : listener_ioctl(listener.fd, LISTENER_GIVE, &gift);
  release_fd(fd);
  if (theirs >= 0)
    listener_ioctl(listener.fd, LISTENER_SEND, &(struct notification_reply){.id = call->id, .value = theirs});
  return theirs >= 0;
}

struct process caller_of(const struct call *call) {
  struct process caller = {.pid = process_of_thread(call->thread)};
  read_process(caller.pid, &caller);
  return caller;
}

void frame_caller(struct buffer *frame, const struct call *call) {
  struct process caller = caller_of(call);
  int parents_session = caller.parent > 0 ? getsid(caller.parent) : 0;
  if (parents_session < 0) parents_session = caller.session;
  FRAME_ADD(frame, NUMBER(caller.pid), NUMBER(caller.start), NUMBER(caller.parent), NUMBER(caller.session),
            NUMBER(parents_session));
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
  int64_t ticks = clock_us(CLOCK_BOOTTIME) / US_PER_TICK;
  FRAME_ADD(frame, NUMBER(pid), NUMBER(-ticks), "0", NUMBER(session), NUMBER(session));
}
