// The supervisor's loop. It has one thread, so a policy that has been acknowledged binds every later call.
#include "build-daemons.h"
#include "burst.h"
#include "commands.h"
#include "control.h"
#include "eject.h"
#include "holds-files.h"
#include "judges.h"
#include "launch.h"
#include "leftovers.h"
#include "link.h"
#include "names.h"
#include "outcomes.h"
#include "policy.h"
#include "questions.h"
#include "sockets.h"
#include "sudo.h"
#include "tell.h"
#include "terminal.h"
#include "tree.h"
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

enum { FIRST_POLICY_PATIENCE_MS = 15000, FLUSH_PATIENCE_MS = 1000 };
// What the agent leaves running is looked at again and again while it may finish, then gets SIGTERM and a moment.
enum { FIRST_LOOK_MS = 100, NEXT_LOOK_MS = 500, SILENT_WAIT_MS = 2000, TERMINATE_MS = 400 };
static enum { AWAITING_POLICY, RUNNING, LINGERING, TERMINATING, OVER } phase;
static int64_t phase_ends, agent_ended_at;

static const char *home, *instance;
static struct launch launch = {.with_files = true};
static bool is_agent_alive, owes_continue, was_told_to_end;
// As waitpid gives it.
static int agent_status = SIGKILL;
static struct buffer frame, leftovers;

static void enter(int next, int64_t duration) {
  phase = next;
  phase_ends = duration == NEVER ? NEVER : now_ms() + duration;
}

// Returns whether any child is left.
static bool reap(void) {
  for (;;) {
    int status, pid = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED | __WALL);
    if (pid <= 0) return pid == 0;
    // A shell's `fg` continues the agent's whole group, paused or not.
    if (WIFCONTINUED(status) && tree_is_frozen()) freeze_tree();
    if (WIFCONTINUED(status) || finish_ejecting(pid) || pid != launch.agent.pid || !is_agent_alive) continue;
    if (!WIFSTOPPED(status)) is_agent_alive = false, agent_status = status;
    else if (!tree_is_frozen()) tell_shim("stopped %d", WSTOPSIG(status));
  }
}

static int agent_result(void) { return WIFEXITED(agent_status) ? WEXITSTATUS(agent_status) : WTERMSIG(agent_status); }

static void send_ended(void) {
  report_outcomes();
  FRAME_BEGIN(&frame, "ended", WIFEXITED(agent_status) ? "exit" : "signal", NUMBER(agent_result()));
  buffer_add(&frame, leftovers.bytes, leftovers.length);
  link_send(&frame);
  link_flush(FLUSH_PATIENCE_MS);
}

static void tell_result(void) { tell_shim("%s %d", WIFEXITED(agent_status) ? "exited" : "signaled", agent_result()); }

static void end_tree(void) {
  if (phase == OVER) return;
  if (reap()) {
    // Frozen first, so that no shell runs its next command when it sees the last one die.
    freeze_tree();
    if (phase != TERMINATING) frame_tree(&leftovers, 0);
    kill_tree(reap);
  }
  enter(OVER, NEVER);
  send_ended();
  tell_result();
}

static void fail(int code, const char *message) {
  agent_status = code << 8;
  enter(OVER, NEVER);
  if (launch.relay) send_ended();
  tell_shim("failed %d %s", code, message);
}

static void start_agent(void) {
  launch.with_reads = policy.traps_reads;
  if (!launch_agent(&launch)) {
    fail(launch.failure_code, launch.failure);
    return;
  }
  is_agent_alive = true;
  enter(RUNNING, NEVER);
  // A SIGKILL for the shim's whole group must leave the gate to end the rest of the tree.
  if (!launch.at_terminal) setpgid(0, 0);
  note_own_input();
  drop_inherited_descriptors();
  if (launch.relay) release_caller();
  struct rlimit files;
  if (getrlimit(RLIMIT_NOFILE, &files) == 0) setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
  FRAME_BEGIN(&frame, "started", NUMBER(launch.agent.pid), NUMBER(launch.agent.start));
  link_send(&frame);
  tell_shim("started %d", launch.agent.pid);
}

static void continue_agent(void) {
  owes_continue = tree_is_frozen();
  if (owes_continue || !is_agent_alive) return;
  // The terminal stopped the agent's whole group.
  if (!launch.at_terminal || kill(-launch.agent.pid, SIGCONT) < 0) kill(launch.agent.pid, SIGCONT);
}

static void terminate_leftovers(void) {
  frame_tree(&leftovers, SIGTERM);
  enter(TERMINATING, TERMINATE_MS);
}

static void linger(void) {
  agent_ended_at = now_ms();
  // So that Ctrl-C reaches the gate.
  if (launch.at_terminal) reclaim_foreground();
  enter(LINGERING, FIRST_LOOK_MS);
}

static void look_at_leftovers(void) {
  static bool has_said;
  int64_t waited = now_ms() - agent_ended_at;
  if (waited >= leftover_patience_ms(was_told_to_end || WIFSIGNALED(agent_status))) {
    terminate_leftovers();
    return;
  }
  if (waited >= SILENT_WAIT_MS && !has_said) has_said = true, tell_shim("lingering");
  enter(LINGERING, NEXT_LOOK_MS);
}

static void signal_agent(int signal) {
  bool asks_to_end = signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
  // An agent may take SIGINT for the end of one step, and work on for hours.
  was_told_to_end |= signal == SIGHUP || signal == SIGTERM;
  if (signal == SIGCONT) continue_agent();
  else if (is_agent_alive) kill(launch.agent.pid, signal);
  else if (phase == AWAITING_POLICY) agent_status = signal, end_tree();
  else if (phase == LINGERING && asks_to_end) terminate_leftovers();
}

static void greet_daemon(void) {
  guard_state_folder(home);
  FRAME_BEGIN(&frame, "hello", instance, NUMBER(launch.agent.pid), NUMBER(tree_is_frozen()), launch.relay);
  link_greet(&frame);
  if (phase == OVER) send_ended();
  else ask_again();
}

static void judge(const struct call *call) {
  if (!call->trap) answer(call, ENOSYS);
  else if (call->trap->kind == TRAP_EXEC) judge_exec(call);
  else if (is_file_trap(call->trap->kind)) judge_file(call);
  else if (call->trap->address) judge_listener(call);
  else judge_signal(call);
}

// `asked` has the rest of the daemon's request.
static void reply(const char *type, const char *sequence, struct fields asked) {
  FRAME_BEGIN(&frame, type, sequence);
  if (!strcmp(type, "tree")) frame_tree(&frame, 0);
  if (!strcmp(type, "peers")) frame_peers(&frame, asked);
  link_send(&frame);
}

static void obey_numbered(const char *type, const char *sequence, struct fields fields) {
  if (!strcmp(type, "policy")) {
    policy_replace(fields);
    reply("ack", sequence, fields);
    if (phase == AWAITING_POLICY && !tree_is_frozen()) start_agent();
  } else if (!strcmp(type, "thaw")) {
    thaw_tree();
    if (owes_continue) continue_agent();
    reply("ack", sequence, fields);
    if (phase == AWAITING_POLICY && policy.generation) start_agent();
  } else if (!strcmp(type, "freeze")) freeze_tree(), reply("tree", sequence, fields);
  else if (!strcmp(type, "kill")) kill_listed(fields), reply("tree", sequence, fields);
  else if (!strcmp(type, "peers")) reply("peers", sequence, fields);
  else if (!strcmp(type, "cut")) cut_listed(fields), reply("ack", sequence, fields);
  else if (!strcmp(type, "read")) take_read(sequence);
  else if (!strcmp(type, "scan")) reply("tree", sequence, fields);
  else take_answer(type, sequence, fields, judge);
}

static void obey_daemon(const char *type, struct fields fields) {
  const char *sequence;
  if (!strcmp(type, "tell")) take_tell(fields);
  else if (!strcmp(type, "end")) phase == OVER ? send_ended() : end_tree();
  else if ((sequence = next_field(&fields))) obey_numbered(type, sequence, fields);
}

static _Noreturn void leave(void) {
  end_tree();
  exit(0);
}

static void obey_shim(const char *line) {
  int64_t signal = parse_number(after_prefix(line, "signal "));
  if (signal > 0 && signal < _NSIG) signal_agent((int)signal);
  else if (!strcmp(line, "continue")) continue_agent();
  else if (!strcmp(line, "end")) end_tree();
  else if (!strcmp(line, "bye")) leave();
}

static void take_signal(int signals) {
  struct signalfd_siginfo signal;
  if (read(signals, &signal, sizeof signal) != sizeof signal) return;
  if (signal.ssi_signo == SIGTERM) end_tree();
  if (signal.ssi_signo == SIGINT && phase == LINGERING) terminate_leftovers();
  bool was_alive = is_agent_alive, has_children = reap();
  if (is_agent_alive || phase == AWAITING_POLICY) return;
  if (!has_children || (tree_is_frozen() && !launch.relay)) end_tree();
  // What a sudo command leaves running stays until the instance ends, as any command's does.
  else if (launch.relay && was_alive) tell_result();
  else if (!launch.relay && phase == RUNNING) linger();
}

static void end_phase(void) {
  if (phase == AWAITING_POLICY && policy.generation) phase_ends = NEVER;
  else if (phase == AWAITING_POLICY)
    fail(EXIT_REFUSED, "the daemon did not answer, so the agent was not started; run `agency-hold doctor`");
  else if (phase == TERMINATING) end_tree();
  else look_at_leftovers();
}

static void serve_call(void) {
  struct call call;
  if (receive_call(&call)) serve_with_burst(&call, judge);
}

static _Noreturn void serve(int signals) {
  enum { CALLS, MOUNTS, DAEMON, SHIM, SIGNALS, OUTCOMES };
  for (bool has_callers = true;;) {
    int64_t now = now_ms();
    if (now >= phase_ends) end_phase();
    if (launch.relay && phase == OVER) exit(0);
    int64_t due = earlier(expire_questions(now), finish_redirections(now));
    due = earlier(earlier(due, phase_ends), link_tick(now));
    bool takes_calls = has_callers && !tree_is_frozen();
    struct pollfd ready[] = {{takes_calls ? listener.fd : -1, POLLIN, 0},
                             mounts_poll(),
                             link_poll(),
                             {control_fd, POLLIN, 0},
                             {signals, POLLIN, 0},
                             outcomes_poll()};
    if (poll(ready, COUNT(ready), due == NEVER ? -1 : due > now ? (int)(due - now) : 0) <= 0) continue;
    if (ready[MOUNTS].revents) reload_mounts();
    if (ready[OUTCOMES].revents) report_outcomes();
    if (ready[CALLS].revents & POLLIN) serve_call();
    else if (ready[CALLS].revents & POLLHUP) has_callers = false;
    if (ready[DAEMON].revents) link_serve(ready[DAEMON].revents);
    if (ready[SIGNALS].revents) take_signal(signals);
    if (ready[SHIM].revents && !control_receive(obey_shim)) restore_terminal(), leave();
  }
}

static bool read_options(char **each, int *terminal_fd, bool *with_sudo) {
  for (; *each && strcmp(*each, "--"); each++) {
    const char *option = *each;
    if (!strcmp(option, "--no-effects")) launch.with_files = false;
    else if (!strcmp(option, "--sudo")) *with_sudo = true;
    else if (!*++each) return false;
    else if (!strcmp(option, "--home")) home = *each;
    else if (!strcmp(option, "--instance")) instance = *each;
    else if (!strcmp(option, "--for")) launch.relay = *each;
    else if (!strcmp(option, "--control-fd")) control_fd = (int)parse_number(*each);
    else if (!strcmp(option, "--terminal-fd")) *terminal_fd = (int)parse_number(*each), launch.at_terminal = true;
    else return false;
  }
  if (!each[0] || !each[1] || !each[2]) return false;
  launch.file = each[1];
  launch.argv = each + 2;
  return home && instance && fcntl(control_fd, F_SETFD, FD_CLOEXEC) == 0 &&
         (!launch.at_terminal || fcntl(*terminal_fd, F_SETFD, FD_CLOEXEC) == 0);
}

int run(char **arguments) {
  int terminal_fd = -1;
  bool with_sudo = false;
  if (!read_options(arguments, &terminal_fd, &with_sudo)) {
    fputs("agency-hold: the gate's `run` is for `agency-hold run` to start\n", stderr);
    return 2;
  }
  if (with_sudo) offer_sudo(home, instance);
  if (launch.relay) launch.argv = adopt_caller(launch.relay, launch.file);
  // Blocked, not ignored, so that the agent inherits nothing. That covers SIGPIPE, SIGTTOU and the terminal's keys.
  sigset_t all, heard = NO_SIGNALS;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, NULL);
  sigaddset(&heard, SIGCHLD);
  sigaddset(&heard, SIGINT);
  sigaddset(&heard, SIGTERM);
  guard_shim(getppid());
  reload_mounts();
  link_start(home, (struct link_events){greet_daemon, obey_daemon});
  enter(AWAITING_POLICY, FIRST_POLICY_PATIENCE_MS);
  if (launch.at_terminal && !adopt_terminal(terminal_fd))
    fail(EXIT_REFUSED, "the gate could not take the agent's terminal");
  serve(signalfd(-1, &heard, SFD_CLOEXEC | SFD_NONBLOCK));
}
