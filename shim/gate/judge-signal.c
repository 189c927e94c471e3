// Keeps signals and ptrace from the supervisors, and from nobody else.
#include "census.h"
#include "judges.h"
#include "link.h"
#include "policy.h"

enum { PIDFD_TO_GROUP = 4 };

static int shim;

void guard_shim(int pid) { shim = pid; }

static bool any_guarded(bool (*matches)(int target, int guarded), int target) {
  int always[] = {getpid(), shim, link_daemon_pid()};
  for (size_t i = 0; i < COUNT(always); i++)
    if (always[i] > 0 && matches(target, always[i])) return true;
  EACH(int, guarded, policy.guards)
    if (*guarded > 0 && matches(target, *guarded)) return true;
  return false;
}

static bool is_group_of(int group, int pid) { return getpgid(pid) == group; }

// In a pid namespace of its own, the caller's numbers mean other processes, and the supervisors have none.
static bool shares_our_pids(int thread) {
  char ours[PATH_MAX], theirs[PATH_MAX];
  if (!proc_link(ours, "self/ns/pid")) return true;
  return !proc_link(theirs, SHORT_TEXT("%d/ns/pid", thread)) || !strcmp(ours, theirs);
}

static int pid_behind(int thread, int fd) {
  char text[PATH_MAX];
  proc_read(text, sizeof text, SHORT_TEXT("%d/fdinfo/%d", thread, fd));
  const char *line = strstr(text, "\nPid:");
  if (line) return atoi(line + strlen("\nPid:"));
  // A folder of /proc serves as a pidfd too.
  return proc_link(text, SHORT_TEXT("%d/fd/%d", thread, fd)) && path_below(text, "/proc") ? atoi(base_name(text)) : 0;
}

static void refuse(const struct call *call, int target) {
  refuse_alone(call, "signal", NUMBER(target),
               "that would reach a process that supervises this instance. To stop working, use `agency-hold pause` or "
               "`agency-hold archive`.");
}

// Without a terminal the agent shares the shim's group, and `kill 0` must still reach everybody else in it.
static void signal_rest_of_group(const struct call *call, int group, int signal) {
  struct census census = {0};
  int64_t user = status_number(call->thread, "\nUid:");
  int caller = process_of_thread(call->thread);
  struct process self = {0};
  if (!is_waiting(call)) return;
  take_census(&census);
  EACH(struct resident, each, census.residents) {
    const struct process *process = &each->process;
    if (process->group != group || any_guarded(is_thread_of, process->pid)) continue;
    if (process->pid == caller) self = *process;
    else if (user == 0 || user == status_number(process->pid, "\nUid:")) signal_process(process, signal);
  }
  // An impatient call would be interrupted by its own signal, and start again.
  if (listener.is_patient) signal_process(&self, signal);
  answer(call, 0);
  if (!listener.is_patient) signal_process(&self, signal);
  buffer_free(&census.residents);
}

void judge_signal(const struct call *call) {
  enum trap_kind kind = call->trap->kind;
  int target = (int)argument(call, call->trap->target), signal = (int)argument(call, call->trap->tested), group = 0;
  bool is_by_number = kind != TRAP_SIGNAL_PIDFD && target != 0;
  if (kind == TRAP_SIGNAL_PIDFD) target = pid_behind(call->thread, target);
  if (kind == TRAP_SIGNAL_PIDFD && argument(call, 4) & PIDFD_TO_GROUP) group = target;
  if (kind == TRAP_KILL && target <= 0 && target != -1 && target != INT_MIN)
    group = target ? -target : getpgid(call->thread);

  bool reaches_guarded = group > 0    ? any_guarded(is_group_of, group)
                         : target > 0 ? any_guarded(is_thread_of, target)
                                      : kind == TRAP_KILL && target == -1;
  if (!reaches_guarded || (is_by_number && !shares_our_pids(call->thread))) let_run(call);
  else if (group > 0 && group == getpgid(call->thread) && signal > 0 && signal < _NSIG)
    signal_rest_of_group(call, group, signal);
  else refuse(call, target);
}
