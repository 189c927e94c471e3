// What is remembered lasts for one burst. No policy arrives during one, and a question to the daemon ends it.
#include "burst.h"
#include "filter.h"
#include "holds-files.h"
#include "memory.h"
#include "names.h"
#include "policy.h"
#include "questions.h"

enum { BURST_US = 4000, FAST_CALLS = 4, REMEMBERED_FOLDERS = 8 };

static bool is_in_burst;
static struct folder {
  int thread;
  // Whether `position` is all that a name in it depends on.
  bool is_plain;
  struct position position;
  struct file_facts facts;
  char path[PATH_MAX];
} folders[REMEMBERED_FOLDERS];

static bool await_call(struct call *call) {
  heed_timer(true);
  bool has_come = !has_timer_rung() && receive_call(call);
  heed_timer(false);
  return has_come;
}

static void forget_folders(void) {
  for (size_t i = 0; i < COUNT(folders); i++) folders[i].thread = 0;
}

static bool is_file_call(const struct call *call) { return call->trap && is_file_trap(call->trap->kind); }

// The calls of a burst count too, so that the next begins at once.
static bool is_coming_fast(void) {
  static int64_t since;
  static int calls;
  int64_t now = now_ms();
  if (now - since > 1) calls = 0;
  since = now;
  return (calls += calls < FAST_CALLS) == FAST_CALLS;
}

void serve_with_burst(struct call *call, judge_function *serve) {
  if (!is_file_call(call) || !is_coming_fast() || has_questions()) {
    serve(call);
    return;
  }
  forget_folders();
  is_in_burst = true;
  start_timer(BURST_US);
  for (;;) {
    serve(call);
    if (!is_file_call(call) || has_questions()) break;
    // It may have moved a folder that a descriptor leads to.
    if (call->trap->kind == TRAP_RENAME) forget_folders();
    is_coming_fast();
    if (!await_call(call)) break;
  }
  stop_timer();
  is_in_burst = false;
}

static bool is_near_anything(const char *name) { return is_around_state_folder(name) || nearness_of(CHANGES, name) != FAR; }

// Its facts came by a quicker way than `resolve`, and must be of the same folder.
static bool locate(struct folder *folder, int base) {
  struct place place;
  char name[NAME_BYTES];
  if (resolve(folder->thread, base, folder->path, FOLLOW | EMPTY_IS_FOLDER, &place)) return false;
  bool is_same = place.exists && same_file(&place.facts, &folder->facts) && place.facts.mount == folder->facts.mount;
  bool has_name = is_same && name_place(folder->thread, &place, name);
  close(place.fd);
  if (!has_name || is_around_state_folder(name) || is_near_unread_holds_file(name) || is_first_change(name)) return false;
  filter_walk(CHANGES, name, &folder->position);
  return !has_other_name(&place, name, is_near_anything) && !has_part_mounted_elsewhere(&place, name);
}

// Whether it matters what the last part of the path is: a link, a mount, or a file with several names.
static bool depends_on_leaf(const struct call *call) {
  uint64_t flags = argument(call, call->trap->flags);
  switch (call->trap->kind) {
  case TRAP_OPEN: return !(flags & O_CREAT && flags & O_EXCL);
  case TRAP_DELETE:
  case TRAP_MAKE:
  case TRAP_SYMLINK: return false;
  default: return true;
  }
}

bool is_surely_unwatched(const struct call *call) {
  const struct trap *trap = call->trap;
  char path[PATH_MAX], seen[PATH_MAX + 64];
  if (!is_in_burst || !trap->path || trap->second_path || trap->kind == TRAP_OPEN_HOW) return false;
  if (read_path(argument(call, trap->path), path)) return false;
  char *leaf = (char *)base_name(path);
  if (!*leaf || !strcmp(leaf, ".") || !strcmp(leaf, "..")) return false;

  int base = folder_argument(call, trap->folder);
  int length = *path == '/'       ? sprintf(seen, "%d/root/", call->thread)
               : base == AT_FDCWD ? sprintf(seen, "%d/cwd/", call->thread)
                                  : sprintf(seen, "%d/fd/%d/", call->thread, base);
  strcpy(seen + length, path);
  struct file_facts file = {0}, facts;
  if (depends_on_leaf(call) && read_facts(proc_folder(), seen, &file) < 0 && errno != ENOENT) return false;
  char first = *leaf;
  seen[length + (leaf - path)] = *leaf = 0;
  if (read_facts(proc_folder(), seen, &facts) < 0) return false;
  if (file.mode && (!S_ISREG(file.mode) || file.mount != facts.mount || (policy.links && file.links > 1))) return false;

  struct folder *known = &folders[call->thread % REMEMBERED_FOLDERS];
  bool is_same = same_file(&known->facts, &facts) && known->facts.mount == facts.mount;
  if (known->thread != call->thread || !is_same || strcmp(known->path, path)) {
    known->thread = call->thread;
    known->facts = facts;
    strcpy(known->path, path);
    known->is_plain = locate(known, base);
  }
  *leaf = first;
  return known->is_plain && nearness_in(&known->position, leaf) < ON_THE_WAY;
}
