#include "holds-files.h"
#include "link.h"
#include "memory.h"
#include "names.h"
#include "policy.h"
#include "process.h"

#define FOLDER "/.agency-hold"
#define HOLDS_FILE FOLDER "/holds.json"

// A holds file that comes from outside the instance is overlooked for at most CLEAR_MS.
enum { CLEAR_MS = 20, CLEAR_SLOTS = 1024, MOST_WRITERS = 16 };

// Places with no unread holds file at or above them, each by the hash of its name or identity, and of `era`.
static uint64_t clear_places[CLEAR_SLOTS], era;

// The processes that last wrote a holds file, each with the hash of its project's folder.
static struct writer {
  uint64_t project;
  struct process process;
} writers[MOST_WRITERS];

static void age_era(void) {
  static int64_t since;
  int64_t now = now_ms();
  if (now - since > CLEAR_MS) era++, since = now;
}

static bool is_known_clear(uint64_t hash) { return clear_places[hash % CLEAR_SLOTS] == hash; }
static void note_clear(uint64_t hash) { clear_places[hash % CLEAR_SLOTS] = hash; }

// Known by this, a file need not be named again.
static uint64_t hash_of_file(const struct file_facts *facts) {
  uint64_t identity[] = {facts->mount, facts->major, facts->minor, facts->inode, facts->changed[0]};
  return hash_of(identity, sizeof identity, era);
}

static size_t parent_length(const char *name, size_t length) {
  const char *slash = memrchr(name, '/', length);
  return slash ? (size_t)(slash - name) : 0;
}

static bool ends_with(const char *text, const char *end) {
  return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

// Sets `key` to the text that names this version of the folder's holds file, if it has one.
static bool has_unread_file(const char *folder, size_t length, struct buffer *key) {
  char text[NAME_BYTES + sizeof HOLDS_FILE];
  struct file_facts facts;
  memcpy(mempcpy(text, folder, length), HOLDS_FILE, sizeof HOLDS_FILE);
  if (read_facts(AT_FDCWD, text, &facts) < 0) return false;
  uint64_t version[] = {facts.inode, facts.size, facts.changed[0], (uint32_t)facts.changed[1]};
  FRAME_BEGIN(key, NUMBER(hash_of(version, sizeof version, hash_of(folder, length, 0)) >> 1));
  return !cache_has(key);
}

static bool is_being_written(const char *folder, size_t length) {
  uint64_t project = hash_of(folder, length, 0);
  for (const struct writer *each = writers; each < writers + MOST_WRITERS; each++)
    if (each->project == project && !is_gone(&each->process)) return true;
  return false;
}

static void report(const char *folder, size_t length, const struct buffer *key) {
  static struct buffer frame;
  FRAME_BEGIN(&frame, "found", key->bytes);
  buffer_add(&frame, folder, length);
  FRAME_ADD(&frame, "");
  link_report(&frame);
}

enum manner { ONLY_LOOK, REPORT, REPORT_IF_WRITTEN };

// Looks in the folder that is the first `length` bytes of `name`, and in each above it.
static bool finds_unread(const char *name, size_t length, enum manner manner) {
  static struct buffer key;
  age_era();
  bool is_clear = true, is_found = false;
  size_t known = length;
  for (; known; known = parent_length(name, known)) {
    if (is_known_clear(hash_of(name, known, era))) break;
    if (!has_unread_file(name, known, &key)) continue;
    is_clear = false;
    if (manner == REPORT_IF_WRITTEN && is_being_written(name, known)) continue;
    is_found = true;
    if (manner != ONLY_LOOK) report(name, known, &key);
  }
  for (; is_clear && length > known; length = parent_length(name, length)) note_clear(hash_of(name, length, era));
  return is_found;
}

static bool place_meets(int thread, struct place *place) {
  char name[NAME_BYTES];
  uint64_t identity = hash_of_file(&place->facts);
  if (!place->exists || is_known_clear(identity) || !name_place(thread, place, name)) return false;
  size_t length = S_ISDIR(place->facts.mode) ? strlen(name) : parent_length(name, strlen(name));
  if (finds_unread(name, length, REPORT)) return true;
  note_clear(identity);
  return false;
}

static bool path_meets(int thread, const char *path) {
  struct place place;
  if (resolve(thread, AT_FDCWD, path, FOLLOW | EMPTY_IS_FOLDER, &place)) return false;
  bool is_met = place_meets(thread, &place);
  close(place.fd);
  return is_met;
}

// The part of an argument that may be a path, as `namedPaths` of policy/match/reach.ts takes it.
static const char *path_in(const char *word) {
  const char *equals = strchr(word, '=');
  if (equals && !memchr(word, '/', (size_t)(equals - word))) return equals + 1;
  if (*word == '-') return word[1] && word[1] != '-' ? word + 2 : "";
  return after_prefix(word, "file://") ?: word;
}

static bool arguments_meet(int thread, int cwd, struct fields words) {
  const char *last = "";
  bool is_met = false;
  for (const char *word; (word = next_field(&words));) {
    const char *path = path_in(word);
    struct file_facts facts;
    if (!*path || read_facts(cwd, path, &facts) < 0 || is_known_clear(hash_of_file(&facts))) continue;
    if (!S_ISDIR(facts.mode) && !S_ISLNK(facts.mode)) {
      // A list of files is mostly of one folder, which is looked at once.
      size_t folder = (size_t)(base_name(path) - path);
      if (!folder || (folder == (size_t)(base_name(last) - last) && !memcmp(path, last, folder))) continue;
      last = path;
    }
    is_met |= path_meets(thread, path);
  }
  return is_met;
}

static bool git_variables_meet(const struct call *call) {
  static struct buffer environment;
  size_t count;
  bool is_met = false;
  environment.length = 0;
  if (read_strings(argument(call, call->trap->argv + 1), &environment, &count) || !count) return false;
  struct fields entries = fields_of(&environment);
  for (const char *entry; (entry = next_field(&entries));)
    if (after_prefix(entry, "GIT_DIR=") || after_prefix(entry, "GIT_WORK_TREE="))
      is_met |= path_meets(call->thread, path_in(entry));
  return is_met;
}

bool exec_meets_holds_file(const struct call *call, struct place *program, const struct buffer *argv) {
  struct place cwd, file = *program;
  struct fields words = fields_of(argv);
  next_field(&words);
  age_era();
  bool is_met = place_meets(call->thread, &file);
  if (!strcmp(program->leaf, "git")) is_met |= git_variables_meet(call);
  if (resolve(call->thread, AT_FDCWD, "", EMPTY_IS_FOLDER, &cwd)) return is_met;
  is_met |= place_meets(call->thread, &cwd);
  is_met |= arguments_meet(call->thread, cwd.fd, words);
  close(cwd.fd);
  return is_met;
}

// A clone, a copy or an archive writes the holds file before the files that it holds, and must be let finish.
bool change_meets_holds_file(const struct call *call, const struct place *place, const char *name, bool is_rewrite) {
  static size_t next_writer;
  size_t length = strlen(name);
  // Git appends to its own records as it goes.
  bool is_edit = is_rewrite && !strstr(name, "/.git/");
  bool is_met = finds_unread(name, parent_length(name, length), is_edit ? REPORT : REPORT_IF_WRITTEN);
  bool is_holds_file = ends_with(name, HOLDS_FILE);
  bool moves_folder = call->trap->kind == TRAP_RENAME && place->exists && S_ISDIR(place->facts.mode);
  if (is_holds_file || moves_folder || ends_with(name, FOLDER)) era++;
  if (is_holds_file && !place->exists) {
    struct writer *writer = &writers[next_writer++ % MOST_WRITERS];
    bool is_known = read_process(process_of_thread(call->thread), &writer->process);
    writer->project = is_known ? hash_of(name, length - strlen(HOLDS_FILE), 0) : 0;
  }
  return is_met;
}

bool is_near_unread_holds_file(const char *folder) {
  return ends_with(folder, FOLDER) || finds_unread(folder, strlen(folder), ONLY_LOOK);
}

void take_read(const char *key) { cache_add(&(struct buffer){.bytes = (char *)key, .length = strlen(key) + 1}); }
