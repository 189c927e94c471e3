#include "eject.h"
#include "holds-files.h"
#include "judges.h"
#include "link.h"
#include "memory.h"
#include "names.h"
#include "policy.h"
#include "questions.h"
#include "sudo.h"
#include "tell.h"
#include "verdicts.h"

struct exec {
  char path[PATH_MAX];
  int folder;
  struct place file;
  struct buffer argv, cache_key;
  size_t argc;
};

static bool loses_privileges(const struct exec *exec) {
  return listener.drops_privileges && exec->file.facts.mode & S_ISUID && exec->file.facts.owner != geteuid();
}

static void explain_lost_privileges(const struct call *call, const struct exec *exec) {
  static const char *const ELEVATORS[] = {"sudo", "sudo-rs", "sudoedit", "su", "doas", "pkexec", NULL};
  const char *name = base_name(exec->path);
  // Every snap starts through this, which is setuid or has file capabilities.
  if (listener.drops_privileges && geteuid() && !strcmp(name, "snap-confine"))
    tell_caller(call,
                "agency-hold: a snap cannot start here. It needs privileges, and the kernel supervises an unprivileged "
                "agent only with no_new_privs set. Use a copy of the program that is not a snap, or ask a person to "
                "run this step.",
                SPARE_FULL_SCREEN);
  if (!loses_privileges(exec) || call->is_sudo || !is_one_of(name, ELEVATORS)) return;
  const char *advice = is_sudo_offered() ? "Use sudo, or ask a person to run this step."
                                         : "Ask a person to run this step, or to start the agent with "
                                           "`agency-hold run --sudo`, under which sudo works.";
  char message[400];
  snprintf(message, sizeof message,
           "agency-hold: %s cannot gain privileges here, because the kernel supervises an unprivileged agent only with "
           "no_new_privs set. %s",
           name, advice);
  tell_caller(call, message, SPARE_FULL_SCREEN);
}

// A file that is rewritten in place keeps its inode, but not its change time.
static void make_cache_key(struct exec *exec) {
  const struct file_facts *facts = &exec->file.facts;
  uint64_t identity[] = {facts->major, facts->minor,      facts->inode,
                         facts->size,  facts->changed[0], (uint32_t)facts->changed[1]};
  buffer_set(&exec->cache_key, identity, sizeof identity);
  FRAME_ADD(&exec->cache_key, exec->path, exec->file.leaf, exec->argv.bytes);
}

static bool is_named(const struct exec *exec) {
  return policy_names(exec->path) || policy_names(exec->argv.bytes) || policy_names(exec->file.leaf);
}

static bool must_ask(const struct exec *exec) {
  size_t name_size = strlen(exec->argv.bytes) + 1;
  if (policy.exec == EXEC_ASK || (policy.exec == EXEC_CACHED && !cache_has(&exec->cache_key))) return true;
  return is_named(exec) || policy_has_word_in(exec->argv.bytes + name_size, exec->argv.length - name_size);
}

static void name_folder(int thread, int folder, char name[NAME_BYTES]) {
  struct place place;
  *name = 0;
  if (resolve(thread, folder, "", EMPTY_IS_FOLDER, &place) == 0) name_place(thread, &place, name);
  if (*name != '/') snprintf(name, NAME_BYTES, "/proc/%d/fd/%d", thread, folder);
  release_fd(place.fd);
}

// Adds the cwd, and the path as it was given but absolute.
static void frame_whereabouts(struct buffer *frame, int thread, const struct exec *exec, bool is_asking) {
  char folder[NAME_BYTES];
  const char *path = exec->path;
  // For the list of commands, a sandbox's own name for its cwd will do.
  if (is_asking || !proc_link(folder, SHORT_TEXT("%d/cwd", thread))) name_folder(thread, AT_FDCWD, folder);
  FRAME_ADD(frame, folder);
  if (*path != '/') {
    if (exec->folder != AT_FDCWD) name_folder(thread, exec->folder, folder);
    while (path[0] == '.' && path[1] == '/') path += 1 + strspn(path + 1, "/");
    buffer_add(frame, folder, strlen(folder));
    if (*path && folder[1]) buffer_add(frame, "/", 1);
  }
  FRAME_ADD(frame, path);
}

static void allow_and_report(const struct call *call, const struct exec *exec) {
  static struct buffer frame;
  FRAME_BEGIN(&frame, "ran", NUMBER(clock_us(CLOCK_REALTIME) / 1000));
  frame_caller_briefly(&frame, call);
  frame_whereabouts(&frame, call->thread, exec, false);
  buffer_add(&frame, exec->argv.bytes, exec->argv.length);
  if (let_run(call)) link_report(&frame);
}

// A host shows the reason only if its shell exits, and heeds its hook (hosts/hook-script.ts) only if that exits 2.
// A hook that judges no tool must only warn, and Gemini CLI ends its turn at any failure but 1.
static int unanswered_code(const struct exec *exec) {
  struct fields argv = fields_of(&exec->argv);
  const char *name = next_field(&argv), *option = next_field(&argv), *line = next_field(&argv);
  size_t length = strlen(name);
  if (!line || length < 2 || strcmp(name + length - 2, "sh") || (strcmp(option, "-c") && strcmp(option, "-lc")))
    return 0;
  const char *script = strstr(line, "/hook.sh\" "), *ending = script ? strstr(script, " || ") : NULL;
  if (!script) return EXIT_CANNOT_EXECUTE;
  return ending && !strcmp(ending, " || exit 2") ? EXIT_HOOK_BLOCKS : EXIT_HOOK_WARNS;
}

static int recall_or_ask(const struct call *call, struct exec *exec, bool may_recall) {
  char real[NAME_BYTES];
  size_t variables;
  static struct buffer question;
  struct buffer *frame = &question;
  frame->length = 0;
  frame_whereabouts(frame, call->thread, exec, true);
  // The daemon reads a file that has no name here through a descriptor of ours.
  int kept = -1;
  if (!name_place(call->thread, &exec->file, real)) {
    kept = *exec->file.leaf ? openat(exec->file.fd, exec->file.leaf, O_PATH | O_CLOEXEC) : dup(exec->file.fd);
    snprintf(real, sizeof real, "/proc/%d/fd/%d", getpid(), kept);
  }
  FRAME_ADD(frame, real, NUMBER(exec->argc));
  buffer_add(frame, exec->argv.bytes, exec->argv.length);
  int error = read_strings(argument(call, call->trap->argv + 1), frame, &variables);
  if (error) return release_fd(kept), error;
  if (may_recall && kept < 0 && recalls_verdict(call, &exec->cache_key, fields_of(frame)))
    return allow_and_report(call, exec), 0;
  buffer_add(begin_question("exec", call), frame->bytes, frame->length);
  ask(call, &(struct question_details){&exec->cache_key, kept, .unanswered_code = unanswered_code(exec)});
  return 0;
}

static void judge_readable(const struct call *call);

static int judge_program(struct call *call, struct exec *exec, bool is_readable) {
  if (is_relay_exec(call, &exec->file.facts)) return let_run(call), 0;
  // A PATH search tries many such files, and they fail by themselves.
  if (!exec->file.exists || !S_ISREG(exec->file.facts.mode) || !(exec->file.facts.mode & 0111)) return ENOENT;
  if (!is_readable && asks_about_reading(call, &exec->file, judge_readable)) return 0;
  exec->argv.length = 0;
  int error = read_strings(argument(call, call->trap->argv), &exec->argv, &exec->argc);
  if (error) return error;
  // The kernel gives a program that has no arguments an empty name.
  if (!exec->argc) FRAME_ADD(&exec->argv, ""), exec->argc = 1;
  call->is_sudo = is_sudo_offered() && loses_privileges(exec) && !strcmp(exec->file.leaf, "sudo");
  explain_lost_privileges(call, exec);
  make_cache_key(exec);
  if (exec_meets_holds_file(call, &exec->file, &exec->argv)) return recall_or_ask(call, exec, false);
  if (must_ask(exec)) return recall_or_ask(call, exec, policy.exec != EXEC_ASK && !is_named(exec));
  allow_and_report(call, exec);
  return 0;
}

static void judge_path(const struct call *call, bool is_readable) {
  static struct exec exec;
  uint64_t flags = argument(call, call->trap->flags), address = argument(call, call->trap->path);
  unsigned how = (flags & AT_SYMLINK_NOFOLLOW ? 0 : FOLLOW) | (flags & AT_EMPTY_PATH ? EMPTY_IS_FOLDER : 0);
  exec.folder = folder_argument(call, call->trap->folder);
  *exec.path = 0;
  int error = !address && flags & AT_EMPTY_PATH ? 0 : read_path(address, exec.path);
  if (!error) error = resolve(call->thread, exec.folder, exec.path, how, &exec.file);
  if (!error) {
    struct call own = *call;
    own.is_read = false;
    error = judge_program(&own, &exec, is_readable);
    close(exec.file.fd);
  }
  if (error) answer_undecoded(call, error, policy.exec != EXEC_ALONE);
}

static void judge_readable(const struct call *call) { judge_path(call, true); }
void judge_exec(const struct call *call) { judge_path(call, false); }
