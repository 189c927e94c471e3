#include "tell.h"
#include "link.h"
#include "outputs.h"

// The regular file that each process had as its stderr at its last exec, by pid. A lost entry costs only a message.
static struct stderr_file {
  int pid;
  struct stream stream;
} given[1 << 14];

static struct stderr_file stderr_of(int pid) {
  struct stream stream = stream_of(pid, STDERR_FILENO);
  return (struct stderr_file){S_ISREG(stream.mode) ? pid : 0, stream};
}

static bool is_same_file(struct stderr_file a, struct stderr_file b) {
  return a.pid && b.pid && is_same_stream(a.stream, b.stream);
}

void note_stderr(const struct call *call) {
  // The first exec is the agent's own.
  static int agent, agents_session;
  int pid = call->thread, session = getsid(pid);
  if (!agent) agent = pid, agents_session = session;
  // Most programs inherit the stderr of their command's shell, and comparing the two is far quicker than /proc.
  int shell = session == agents_session ? agent : session;
  bool is_inherited = shell != pid && syscall(SYS_kcmp, shell, pid, COMPARE_FILES, STDERR_FILENO, STDERR_FILENO) == 0;
  struct stderr_file file = is_inherited ? given[shell % COUNT(given)] : stderr_of(pid);
  if (is_inherited) file.pid = file.pid == shell ? pid : 0;
  else note_output(pid);
  given[pid % COUNT(given)] = file;
}

static bool is_shell(int pid) {
  static const char *const SHELLS[] = {"sh", "bash", "dash", "zsh", "ksh", "ksh93", "mksh",
                                       "ash", "fish", "busybox", NULL};
  char program[PATH_MAX];
  return proc_link(program, SHORT_TEXT("%d/exe", pid)) && is_one_of(base_name(program), SHELLS);
}

// A program that has closed its stderr gets that number for the next file that it opens. So a file at descriptor 2 is
// a stderr only if it was given to a program at its exec, set by a shell, or set in a child for the exec at hand.
static bool is_meant_for_errors(int thread, bool is_exec) {
  struct process process = {.parent = process_of_thread(thread)};
  struct stderr_file file = stderr_of(process.parent);
  for (int depth = 0; depth < MOST_ANCESTORS && read_process(process.parent, &process); depth++) {
    struct stderr_file at_exec = given[process.pid % COUNT(given)];
    if (process.pid == getpid() || (at_exec.pid == process.pid && is_same_file(at_exec, file))) return true;
    if (is_shell(process.pid)) return true;
    if (!is_same_file(stderr_of(process.parent), file))
      return depth == 0 && process.is_fresh_fork && is_exec;
  }
  return false;
}

// What a shell has piped, as in `2>&1 | tail`, is on its way to the output of that shell's command.
static bool is_piped_by_shell(const struct lineage *lineage, struct stream stream) {
  if (!S_ISFIFO(stream.mode)) return false;
  for (size_t i = 1; i < lineage->count; i++) {
    int pid = lineage->members[i].pid;
    if (!is_same_stream(stream_of(pid, STDERR_FILENO), stream)) return is_shell(pid);
  }
  return false;
}

static bool tell_thread(int thread, bool is_exec, const char *message, enum screen_rule rule) {
  bool is_data = S_ISREG(stream_of(thread, STDERR_FILENO).mode) && !is_meant_for_errors(thread, is_exec);
  return !is_data && write_line(thread, STDERR_FILENO, message, rule);
}

bool tell_caller(const struct call *call, const char *message, enum screen_rule rule) {
  return is_waiting(call) && tell_thread(call->thread, call->trap->kind == TRAP_EXEC, message, rule);
}

// `call` is NULL when the thread is in no trapped call.
static bool tell_everyone(int thread, const struct call *call, const char *message, enum screen_rule rule) {
  static struct buffer frame;
  struct lineage lineage;
  trace_lineage(process_of_thread(thread), &lineage);
  struct stream own = stream_of(thread, STDERR_FILENO);
  enum reach reach = !call || is_waiting(call) ? tell_commands(&lineage, own, message) : REACHED_NONE;
  bool would_repeat = reach == REACHED_ALL && is_piped_by_shell(&lineage, own);
  bool has_caller_heard =
      !would_repeat && (call ? tell_caller(call, message, rule) : tell_thread(thread, false, message, rule));
  bool was_told = has_caller_heard || reach != REACHED_NONE;
  if (has_caller_heard && is_agents_stderr(own)) return true;
  FRAME_BEGIN(&frame, was_told ? "unseen" : "untold", message);
  link_report(&frame);
  link_flush(0);
  return was_told;
}

bool tell_refusal(const struct call *call, const char *message, enum screen_rule rule) {
  return tell_everyone(call->thread, call, message, rule);
}

void take_tell(struct fields fields) {
  const char *pid = next_field(&fields), *message = next_field(&fields);
  if (pid && message) tell_everyone((int)parse_number(pid), NULL, message, SPARE_FULL_SCREEN);
}
