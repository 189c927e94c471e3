#include "tree.h"
#include "census.h"
#include "questions.h"

enum { TREE_PATIENCE_MS = 3000, PARENT_PATIENCE_MS = 500, NAP_US = 200, QUIET_ROUNDS = 2 };

static bool is_frozen;
// What the freeze stopped, parents first. A process that was stopped already is not in it, and stays stopped.
static struct buffer stopped;

bool tree_is_frozen(void) { return is_frozen; }

static bool contains(const struct buffer *processes, const struct process *process) {
  EACH(struct process, each, *processes)
    if (each->pid == process->pid && each->start == process->start) return true;
  return false;
}

static bool may_wait_for_vfork(const struct census *census, int pid) {
  EACH(struct resident, each, census->residents)
    if (each->process.parent == pid && each->process.is_fresh_fork) return true;
  return false;
}

// A thread that waits for the gate's answer or for its vfork child shows D, and stops before it runs again.
static bool is_thread_still(const struct census *census, int pid, const struct process *thread) {
  return strchr("TtZX", thread->state) ||
         (thread->state == 'D' && (has_question(thread->pid) || may_wait_for_vfork(census, pid)));
}

// With `nudge`, each running thread gets its own SIGSTOP: the process's may have gone to one that cannot act on it.
static bool is_still(const struct census *census, const struct process *process, bool nudge) {
  if (process->threads <= 1) return is_thread_still(census, process->pid, process);
  bool are_all_still = true;
  EACH_NUMBERED(task, SHORT_TEXT("%d/task", process->pid)) {
    char line[1024];
    struct process thread;
    if (proc_read(line, sizeof line, SHORT_TEXT("%d/task/%d/stat", process->pid, task.number)) <= 0) continue;
    if (!parse_stat(line, &thread) || is_thread_still(census, process->pid, &thread)) continue;
    are_all_still = false;
    if (nudge) syscall(SYS_tgkill, process->pid, task.number, SIGSTOP);
  }
  return are_all_still;
}

// A job-control shell that is still running when its job stops would take the job for suspended, and leave it so.
static bool must_wait_for_parent(const struct census *census, const struct process *process) {
  const struct resident *parent = find_resident(census, process->parent);
  if (!parent || parent->depth <= 0 || parent->is_final) return false;
  return parent->process.group != process->group || !contains(&stopped, &parent->process);
}

// Returns whether it is still.
static bool stop_resident(const struct census *census, struct resident *resident, bool keeps_order) {
  const struct process *process = &resident->process;
  bool was_signalled = contains(&stopped, process);
  bool can_be_still = was_signalled || strchr("TtZX", process->state);
  if (can_be_still && is_still(census, process, was_signalled)) return true;
  if (!was_signalled && keeps_order && must_wait_for_parent(census, process)) return false;
  if (signal_process(process, SIGSTOP) && !was_signalled) buffer_add(&stopped, process, sizeof *process);
  return false;
}

void freeze_tree(void) {
  struct census census = {0};
  is_frozen = true;
  set_questions_frozen(true);
  int64_t start = now_ms();
  // Nothing is reaped meanwhile, so a process that forks and exits between two rounds leaves a zombie, which is new.
  for (int quiet = 0; quiet < QUIET_ROUNDS && now_ms() < start + TREE_PATIENCE_MS;) {
    take_census(&census);
    bool is_growing = false, is_moving = false, keeps_order = now_ms() < start + PARENT_PATIENCE_MS;
    for (int depth = 1; depth <= census.deepest; depth++) {
      EACH(struct resident, resident, census.residents) {
        if (resident->depth != depth || resident->is_final) continue;
        resident->is_final = stop_resident(&census, resident, keeps_order);
        is_growing |= resident->is_new;
        is_moving |= !resident->is_final;
      }
    }
    quiet = is_growing || is_moving ? 0 : quiet + 1;
    // The last round reads everything again: a process may have continued another before it stopped.
    if (quiet == QUIET_ROUNDS - 1)
      EACH(struct resident, resident, census.residents) resident->is_final = false;
    if (is_moving && !is_growing) nap(NAP_US);
  }
  buffer_free(&census.residents);
}

void thaw_tree(void) {
  for (size_t i = ITEM_COUNT(struct process, stopped); i-- > 0;)
    signal_process(&ITEMS(struct process, stopped)[i], SIGCONT);
  stopped.length = 0;
  is_frozen = false;
  set_questions_frozen(false);
}

void kill_listed(struct fields fields) {
  struct census census = {0};
  struct buffer killed = {0};
  take_census(&census);
  for (const char *field; (field = next_field(&fields));) {
    char *colon;
    long pid = strtol(field, &colon, 10);
    const struct resident *resident =
        *colon == ':' && pid > 0 && pid <= INT_MAX ? find_resident(&census, (int)pid) : NULL;
    if (!resident || resident->depth <= 0 || resident->process.start != parse_number(colon + 1)) continue;
    if (signal_process(&resident->process, SIGKILL)) buffer_add(&killed, &resident->process, sizeof resident->process);
  }
  int64_t deadline = now_ms() + TREE_PATIENCE_MS;
  EACH(struct process, process, killed)
    while (!is_gone(process) && now_ms() < deadline) nap(NAP_US);
  buffer_free(&killed);
  buffer_free(&census.residents);
  // A death can wake others: a vfork parent, or a stopped group that it orphans.
  if (is_frozen) freeze_tree();
}

void frame_tree(struct buffer *frame, int signal) {
  struct census census = {0};
  // The second traces those whose parent vanished during the first.
  take_census(&census);
  take_census(&census);
  EACH(struct resident, resident, census.residents) {
    if (!is_live_member(resident)) continue;
    struct process shown = resident->process;
    if (is_frozen) shown.state = is_still(&census, &shown, false) ? 'T' : 'R';
    else if (shown.state == 'Z') shown.state = 'S';
    frame_process(frame, &shown);
  }
  if (signal)
    EACH(struct resident, resident, census.residents)
      if (is_live_member(resident)) signal_process(&resident->process, signal);
  buffer_free(&census.residents);
}

void kill_tree(bool (*reap)(void)) {
  struct census census = {0};
  for (int64_t deadline = now_ms() + TREE_PATIENCE_MS; reap() && now_ms() < deadline;) {
    bool is_growing = false;
    take_census(&census);
    EACH(struct resident, resident, census.residents) {
      if (resident->depth <= 0 || resident->is_final) continue;
      resident->is_final = signal_process(&resident->process, SIGKILL);
      is_growing |= resident->is_new;
    }
    if (!is_growing) nap(NAP_US);
  }
  buffer_free(&census.residents);
}
