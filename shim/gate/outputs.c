// An output is remembered and never kept open, since its reader may be waiting for the end of it.
#include "outputs.h"

// A spell of refusals in one command lasts until there has been none for this long.
enum { SPELL_MS = 5000, MOST_IN_A_SPELL = 5 };

// By pid. A lost entry costs only a message.
static struct output {
  int pid;
  int64_t start;
  // `results` is the stdout of a session's leader, unless that may be a data file or one side of a dialogue.
  struct stream errors, results;
  int64_t refused_at;
  size_t told_count;
  uint64_t told[MOST_IN_A_SPELL + 1];
} outputs[1 << 12];

static struct stream agents_stderr;
static int agent;

void trace_lineage(int pid, struct lineage *lineage) {
  for (lineage->count = 0; lineage->count < MOST_ANCESTORS && pid != getpid(); lineage->count++) {
    if (!read_process(pid, &lineage->members[lineage->count])) return;
    pid = lineage->members[lineage->count].parent;
  }
}

static bool is_channel(struct stream stream) { return S_ISFIFO(stream.mode) || S_ISSOCK(stream.mode); }

static struct output *output_of(const struct process *process) {
  struct output *output = &outputs[process->pid % COUNT(outputs)];
  return output->pid == process->pid && output->start == process->start ? output : NULL;
}

void note_output(int pid) {
  struct process process;
  if (!agent) agent = pid, agents_stderr = stream_of(pid, STDERR_FILENO);
  if (pid == agent || !read_process(pid, &process) || output_of(&process)) return;
  struct output output = {.pid = pid, .start = process.start, .errors = stream_of(pid, STDERR_FILENO)};
  if (process.session == pid && !is_channel(stream_of(pid, STDIN_FILENO))) output.results = stream_of(pid, STDOUT_FILENO);
  if (!is_channel(output.results)) output.results.mode = 0;
  if (!is_agents_stderr(output.errors)) outputs[pid % COUNT(outputs)] = output;
}

bool is_agents_stderr(struct stream stream) { return is_same_stream(stream, agents_stderr); }

// A shell keeps a stream under another number for as long as it has redirected it. Returns -1 when there is none.
static int find_descriptor(int pid, struct stream stream) {
  if (is_same_stream(stream_of(pid, STDERR_FILENO), stream)) return STDERR_FILENO;
  int found = -1;
  EACH_NUMBERED(fd, SHORT_TEXT("%d/fd", pid))
    if (found < 0 && fd.number > STDIN_FILENO && is_same_stream(stream_of(pid, fd.number), stream)) found = fd.number;
  return found;
}

static bool tell_output(struct output *output, bool may_use_results, const char *message) {
  int64_t now = now_ms();
  if (now - output->refused_at > SPELL_MS) output->told_count = 0;
  output->refused_at = now;
  uint64_t hash = hash_of(message, strlen(message), 0);
  if (output->told_count > MOST_IN_A_SPELL) return true;
  for (size_t i = 0; i < output->told_count; i++)
    if (output->told[i] == hash) return true;
  if (output->told_count == MOST_IN_A_SPELL)
    message = "agency-hold: more was refused in this command; `agency-hold log` has it all";
  int fd = find_descriptor(output->pid, output->errors);
  if (fd < 0 && may_use_results) fd = find_descriptor(output->pid, output->results);
  if (fd < 0 || !write_line(output->pid, fd, message, SPARE_FULL_SCREEN)) return false;
  output->told[output->told_count++] = hash;
  return true;
}

// The device counts too: the first pseudo-terminal often has the same inode number as /dev/null.
static bool is_discarded(const struct output *output) {
  struct file_facts null;
  return !output->results.mode && read_facts(AT_FDCWD, "/dev/null", &null) == 0 &&
         is_same_stream(output->errors, (struct stream){null.inode, null.major, null.minor, null.mode});
}

// Hosts start each command in a session of its own, and so may a command that is an agent itself. Where there is no
// such session, the command is the outermost process that was given a stderr of its own. They are listed outermost first.
// A session around them all whose output is discarded is no command: a host's own server is one.
static size_t find_commands(const struct lineage *lineage, struct output **commands) {
  struct output *outermost = NULL;
  size_t count = 0;
  for (size_t i = lineage->count; i-- > 0;) {
    struct process leader;
    if (!outermost) outermost = output_of(&lineage->members[i]);
    struct output *output = read_process(lineage->members[i].session, &leader) ? output_of(&leader) : NULL;
    if (!output || (count ? is_same_stream(commands[count - 1]->errors, output->errors) : is_discarded(output))) continue;
    commands[count++] = output;
  }
  if (!count && outermost) commands[count++] = outermost;
  return count;
}

enum reach tell_commands(const struct lineage *lineage, struct stream except, const char *message) {
  struct output *commands[MOST_ANCESTORS];
  size_t count = find_commands(lineage, commands), reached = 0;
  for (size_t i = 0; i < count; i++) {
    bool may_use_results = i == 0 && !is_same_stream(commands[i]->results, except);
    if (!is_same_stream(commands[i]->errors, except)) reached += tell_output(commands[i], may_use_results, message);
  }
  return !reached ? REACHED_NONE : reached == count ? REACHED_ALL : REACHED_SOME;
}
