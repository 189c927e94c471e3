#include "burst.h"
#include "filter.h"
#include "holds-files.h"
#include "judges.h"
#include "memory.h"
#include "names.h"
#include "policy.h"
#include "questions.h"
#include "reads.h"
#include "sockets.h"
#include <sys/sysmacros.h>

enum operation { CREATE, WRITE, TRUNCATE, DELETE, RENAME_FROM, RENAME_ONTO, LINK, MODE, READ_WRITE, TIMES, READ, READ_LISTED };
static const char *const OPERATIONS[] = {"create", "write", "truncate",   "delete", "rename-from", "rename-onto",
                                         "link",   "mode",  "read-write", "times",  "read",        "read-listed"};

// What one call would do. With no changes, it fails by itself or changes no file. A read is among them if it is watched.
struct effect {
  const struct call *call;
  struct place places[2];
  size_t count;
  struct change {
    enum operation operation;
    struct place *place;
    bool has_name;
    char name[NAME_BYTES];
  } changes[4];
};

static bool is_watched_name(const char *name) { return nearness_of(CHANGES, name) >= WATCHED_ITSELF; }
static bool is_on_the_way(const char *name) { return nearness_of(CHANGES, name) >= ON_THE_WAY; }
static bool may_contain_watched(const char *name) { return nearness_of(CHANGES, name) != FAR; }

static void add_change(struct effect *effect, enum operation operation, struct place *place) {
  struct change *change = &effect->changes[effect->count++];
  change->operation = operation;
  change->place = place;
}

// A file that is deleted, a pipe, or a file system that only a sandbox has mounted cannot be a held one.
static bool is_stored_here(const struct place *place) {
  mode_t mode = place->facts.mode;
  return place->facts.links && (S_ISREG(mode) || S_ISDIR(mode) || S_ISLNK(mode)) && is_on_own_mount(place);
}

static void add_read_if_watched(struct effect *effect, struct place *place) {
  struct change *change = &effect->changes[effect->count];
  int thread = effect->call->thread;
  change->has_name = name_place(thread, place, change->name);
  if (change->has_name ? is_read_watched(place, change->name)
                       : is_stored_here(place) && may_be_watched_file(&place->facts))
    add_change(effect, has_listed_folder_of(thread, place) ? READ_LISTED : READ, place);
}

static bool is_read(const struct change *change) { return change->operation >= READ; }

// A file that the call makes or empties has nothing to read.
static bool is_watched_reading(uint64_t flags) {
  bool is_blank = flags & O_TRUNC || (flags & O_CREAT && flags & O_EXCL);
  return are_reads_watched() && (flags & (O_WRONLY | O_RDWR)) != O_WRONLY && !(flags & O_PATH) && !is_blank;
}

static int find_place(struct effect *effect, int which, unsigned how) {
  const struct call *call = effect->call;
  int path_argument = which ? call->trap->second_path : call->trap->path;
  int folder = folder_argument(call, which ? call->trap->second_folder : call->trap->folder);
  uint64_t address = argument(call, path_argument);
  char path[PATH_MAX];
  *path = 0;
  // No path at all means the descriptor too, as in futimens.
  bool sets_attribute = call->trap->kind == TRAP_MODE || call->trap->kind == TRAP_TIMES;
  if (!path_argument || (!address && folder != AT_FDCWD && sets_attribute)) how |= EMPTY_IS_FOLDER;
  int error = !address && how & EMPTY_IS_FOLDER ? 0 : read_path(address, path);
  return error ? error : resolve(call->thread, folder, path, how, &effect->places[which]);
}

// A link is judged under its own name too, since a pattern may match that and not its target's.
static int decode_read(struct effect *effect, uint64_t flags, unsigned how) {
  struct place *file = &effect->places[0], *link = &effect->places[1];
  int error = find_place(effect, 0, how);
  bool is_link = !error && file->exists && S_ISLNK(file->facts.mode);
  if (is_link && flags & O_NOFOLLOW) return 0;
  if (is_link) {
    *link = *file;
    file->fd = -1;
    error = find_place(effect, 0, how | FOLLOW);
  }
  if (error || !file->exists) return error;
  if (S_ISDIR(file->facts.mode)) return note_listing(effect->call->thread, &file->facts), 0;
  add_read_if_watched(effect, file);
  if (is_link) add_read_if_watched(effect, link);
  return 0;
}

static int decode_open(struct effect *effect, uint64_t flags, unsigned how) {
  struct place *place = &effect->places[0];
  bool must_be_new = flags & O_CREAT && flags & O_EXCL;
  // O_DIRECTORY is also part of O_TMPFILE, whose file is judged when it gets a name.
  bool is_writing = flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC) && !(flags & (O_PATH | O_DIRECTORY));
  if (!is_writing && !is_watched_reading(flags)) return 0;
  if (flags & OPEN_EMPTY_PATH) how |= EMPTY_IS_FOLDER;
  int error = is_watched_reading(flags) ? decode_read(effect, flags, how)
                                        : find_place(effect, 0, how | (must_be_new || flags & O_NOFOLLOW ? 0 : FOLLOW));
  if (error || !is_writing) return error;
  if (!place->exists && flags & O_CREAT) add_change(effect, CREATE, place);
  if (!place->exists || must_be_new || !(S_ISREG(place->facts.mode) || S_ISBLK(place->facts.mode))) return 0;
  bool is_in_place = (flags & (O_RDWR | O_NOFOLLOW | O_APPEND)) == (O_RDWR | O_NOFOLLOW);
  if (flags & (O_TRUNC | O_WRONLY | O_RDWR))
    add_change(effect, flags & O_TRUNC ? TRUNCATE : is_in_place ? READ_WRITE : WRITE, place);
  return 0;
}

static int decode_single(struct effect *effect, enum operation operation, unsigned how) {
  int error = find_place(effect, 0, how);
  if (!error && effect->places[0].exists == (operation != CREATE)) add_change(effect, operation, &effect->places[0]);
  return error;
}

static int decode_rename(struct effect *effect, uint64_t flags) {
  struct place *from = &effect->places[0], *onto = &effect->places[1];
  int error = find_place(effect, 0, AS_ENTRY);
  if (error || (error = find_place(effect, 1, AS_ENTRY))) return error;
  if (!from->exists || (onto->exists ? flags & RENAME_KEEP_TARGET : flags & RENAME_SWAP)) return 0;
  add_change(effect, RENAME_FROM, from);
  add_change(effect, RENAME_ONTO, onto);
  if (!(flags & RENAME_SWAP)) return 0;
  add_change(effect, RENAME_FROM, onto);
  add_change(effect, RENAME_ONTO, from);
  return 0;
}

static int decode_link(struct effect *effect, uint64_t flags) {
  int error =
      find_place(effect, 0, (flags & AT_SYMLINK_FOLLOW ? FOLLOW : 0) | (flags & AT_EMPTY_PATH ? EMPTY_IS_FOLDER : 0));
  if (error || (error = find_place(effect, 1, AS_ENTRY))) return error;
  if (!effect->places[0].exists || effect->places[1].exists) return 0;
  add_change(effect, LINK, &effect->places[0]);
  add_change(effect, CREATE, &effect->places[1]);
  return 0;
}

static int decode_bind(struct effect *effect) {
  const struct call *call = effect->call;
  union address address = {.local = {0}};
  char path[ADDRESS_BYTES];
  if ((uint32_t)argument(call, call->trap->address + 1) > sizeof address.local) return 0;
  int error = read_address(call, &address);
  if (error || address.local.sun_family != AF_UNIX || !*address.local.sun_path) return error;
  spell_address(&address, path);
  error = resolve(call->thread, AT_FDCWD, path, AS_ENTRY, &effect->places[0]);
  if (!error && !effect->places[0].exists) add_change(effect, CREATE, &effect->places[0]);
  return error;
}

static int decode(struct effect *effect) {
  uint64_t flags = argument(effect->call, effect->call->trap->flags);
  switch (effect->call->trap->kind) {
  case TRAP_OPEN: return decode_open(effect, flags, 0);
  case TRAP_OPEN_HANDLE: return 0;
  case TRAP_CREAT: return decode_open(effect, O_CREAT | O_WRONLY | O_TRUNC, 0);
  case TRAP_OPEN_HOW: {
    struct open_request request;
    int error = read_memory(flags, &request, sizeof request);
    return error ? error : decode_open(effect, request.flags, request.resolve & OPEN_IN_ROOT ? FOLDER_IS_ROOT : 0);
  }
  case TRAP_TRUNCATE: return decode_single(effect, TRUNCATE, FOLLOW);
  case TRAP_MAKE:
  case TRAP_SYMLINK: return decode_single(effect, CREATE, AS_ENTRY);
  case TRAP_BIND: return decode_bind(effect);
  case TRAP_DELETE: return decode_single(effect, DELETE, AS_ENTRY);
  case TRAP_RENAME: return decode_rename(effect, flags);
  case TRAP_LINK: return decode_link(effect, flags);
  case TRAP_LINK_MODE: return decode_single(effect, MODE, 0);
  default:
    return decode_single(effect, effect->call->trap->kind == TRAP_TIMES ? TIMES : MODE,
                         (flags & AT_SYMLINK_NOFOLLOW ? 0 : FOLLOW) | (flags & AT_EMPTY_PATH ? EMPTY_IS_FOLDER : 0));
  }
}

static bool touches_state_folder(struct change *change) {
  // A folder above it is not empty, so it can be moved but neither deleted nor replaced.
  return find_name(change->place, change->name,
                   change->operation == RENAME_FROM ? is_around_state_folder : is_in_state_folder);
}

static bool is_watched(struct change *change, bool is_symlink) {
  const struct place *place = change->place;
  enum operation operation = change->operation;
  // A rename's two ends are listed together, its source first.
  const struct place *moved = operation == RENAME_FROM ? place : operation == RENAME_ONTO ? change[-1].place : NULL;
  if (moved && S_ISDIR(moved->facts.mode)) return find_name(place, change->name, may_contain_watched);
  if (operation == DELETE || operation == RENAME_FROM || operation == RENAME_ONTO)
    return find_name(place, change->name, is_on_the_way);
  if (find_name(place, change->name, is_watched_name)) return true;
  // A new link above a watched path puts a whole tree there, as a rename would.
  if (is_symlink && find_name(place, change->name, is_on_the_way)) return change->operation = RENAME_ONTO, true;
  return policy.links && place->exists && S_ISREG(place->facts.mode) && place->facts.links > 1;
}

static void ask_about(const struct effect *effect, const struct question_details *details) {
  struct call call = *effect->call;
  struct buffer *frame = begin_question("file", &call);
  for (const struct change *change = effect->changes; change < effect->changes + effect->count; change++) {
    if (!change->has_name) continue;
    call.is_read |= is_read(change);
    if (change->operation == LINK || change->operation == RENAME_ONTO) doubt_watched_files();
    const struct file_facts *facts = &change->place->facts;
    unsigned long long device = makedev(facts->major, facts->minor), inode = facts->inode;
    FRAME_ADD(frame, OPERATIONS[change->operation], change->name);
    FRAME_ADD(frame, change->place->exists ? SHORT_TEXT("%llu:%llu", device, inode) : "");
  }
  ask(&call, details);
}

static bool may_be_held_unnamed(const struct place *place) { return !is_filter_empty() && is_stored_here(place); }

// A later kernel may add fields to the request, which mean nothing while they are zero.
static bool has_unknown_request(const struct call *call) {
  uint64_t words[512] = {0}, size = argument(call, call->trap->flags + 1);
  if (size > sizeof words || read_memory(argument(call, call->trap->flags), words, size)) return false;
  struct open_request request;
  memcpy(&request, words, sizeof request);
  for (size_t i = sizeof request / sizeof *words; i * sizeof *words < size; i++)
    if (words[i]) return true;
  return request.flags & ~KNOWN_OPENAT2_FLAGS || request.resolve & ~KNOWN_RESOLVE_FLAGS;
}

static bool has_unknown_flag(const struct call *call) {
  uint32_t flags = (uint32_t)argument(call, call->trap->flags);
  switch (call->trap->kind) {
  case TRAP_OPEN: return flags & ~KNOWN_OPEN_FLAGS;
  case TRAP_OPEN_HOW: return has_unknown_request(call);
  case TRAP_DELETE: return flags & ~(uint32_t)AT_REMOVEDIR;
  case TRAP_RENAME: return flags & ~KNOWN_RENAME_FLAGS;
  case TRAP_LINK: return flags & ~(uint32_t)(AT_SYMLINK_FOLLOW | AT_EMPTY_PATH);
  default: return flags & ~(uint32_t)(AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH);
  }
}

static bool may_lead_to_watched(struct effect *effect, int which, unsigned how) {
  struct place *place = &effect->places[which];
  char name[NAME_BYTES];
  if (find_place(effect, which, how | EMPTY_IS_FOLDER)) return true;
  bool has_name = name_place(effect->call->thread, place, name);
  release_fd(place->fd);
  if (!has_name) return may_be_held_unnamed(place);
  if (place->exists && S_ISDIR(place->facts.mode)) return find_name(place, name, may_contain_watched);
  return find_name(place, name, is_on_the_way) || (policy.links && place->exists && place->facts.links > 1);
}

// For a call that the gate cannot read. It may change whatever its paths lead to, with or without a last link, and all
// below that. A path that leads nowhere may have a new meaning.
static bool may_concern_watched(const struct call *call) {
  static struct effect effect;
  effect.call = call;
  if (is_filter_empty()) return false;
  if (!call->trap->path) return true;
  for (int which = 0; which <= !!call->trap->second_path; which++)
    if (may_lead_to_watched(&effect, which, 0) || may_lead_to_watched(&effect, which, FOLLOW)) return true;
  return false;
}

static void refuse_in_doubt(const struct call *call) {
  refuse_alone(call, "unknown-flag", SHORT_TEXT("system call %d", call->data.number),
               "a path is held, and it cannot be told whether this call would touch it: the call has a file handle, "
               "or a flag that this agency-hold does not know. Use an ordinary call, or ask a person to upgrade.");
}

static void judge_first_change(const struct call *call) {
  policy.has_tree_changed = true;
  judge_file(call);
}

static void judge_changes(struct effect *effect, bool is_in_doubt, const struct question_details *details) {
  const struct call *call = effect->call;
  bool must_ask = false;
  for (const struct change *change = effect->changes; change < effect->changes + effect->count; change++) {
    if (!change->has_name || is_read(change) || !is_first_change(change->name)) continue;
    begin_question("changing", call);
    ask(call, &(struct question_details){.kept_fd = -1, .next_judge = judge_first_change, .is_announcement = true});
    return;
  }
  for (struct change *change = effect->changes; change < effect->changes + effect->count; change++) {
    if (!change->has_name && may_be_held_unnamed(change->place)) {
      refuse_alone(call, "unnamed", change->place->leaf,
                   "a path is held, and this file has no name that can be compared with it (it lies under another "
                   "mount, or too deep). Reach it by its ordinary path.");
      return;
    }
    must_ask |= is_read(change);
    if (!change->has_name || is_read(change)) continue;
    if (touches_state_folder(change)) {
      refuse_alone(
          call, "state-folder", change->name,
          "agency-hold's state folder cannot be changed from inside an instance. Only a person releases a hold.");
      return;
    }
    bool is_rewrite = change->operation == WRITE || change->operation == TRUNCATE || change->operation == READ_WRITE;
    must_ask |= change_meets_holds_file(call, change->place, change->name, is_rewrite);
    must_ask |= is_watched(change, call->trap->kind == TRAP_SYMLINK);
  }
  if (must_ask) ask_about(effect, details);
  else if (is_in_doubt) refuse_in_doubt(call);
  else let_run(call);
}

static bool is_only_reading(const struct call *call) {
  return call->trap->kind == TRAP_OPEN && !(argument(call, call->trap->flags) & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC));
}

void judge_file(const struct call *call) {
  static struct effect effect;
  bool is_in_doubt = (call->trap->kind == TRAP_OPEN_HANDLE || has_unknown_flag(call)) && may_concern_watched(call);
  bool may_read = call->trap->kind == TRAP_OPEN && is_watched_reading(argument(call, call->trap->flags));
  if (!is_in_doubt && !may_read && (is_only_reading(call) || is_surely_unwatched(call))) {
    let_run(call);
    return;
  }
  effect.call = call;
  effect.count = 0;
  effect.places[0].fd = effect.places[1].fd = -1;
  int error = decode(&effect);
  for (struct change *change = effect.changes; change < effect.changes + effect.count; change++)
    if (!is_read(change)) change->has_name = name_place(call->thread, change->place, change->name);
  // Before the answer, or the caller might find a mount busy.
  release_fd(effect.places[0].fd);
  release_fd(effect.places[1].fd);
  // Readers meet processes that end and mounts that are broken, and are owed the same error as the gate got.
  if (is_only_reading(call) && (error == ESRCH || error == EIO || error == ESTALE || error == ENOTCONN))
    answer(call, error);
  else if (error && !is_in_doubt) answer_undecoded(call, error, !is_filter_empty() || policy.links);
  else judge_changes(&effect, is_in_doubt, NULL);
}

bool asks_about_reading(const struct call *call, const struct place *file, judge_function *next_judge) {
  static struct effect effect;
  if (!are_reads_watched()) return false;
  effect.call = call;
  effect.count = 0;
  effect.places[0] = *file;
  add_read_if_watched(&effect, &effect.places[0]);
  if (effect.count) judge_changes(&effect, false, &(struct question_details){.kept_fd = -1, .next_judge = next_judge});
  return effect.count;
}
