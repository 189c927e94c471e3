#include "names.h"

struct mount_table {
  struct buffer text, mounts;
};
static struct mount_table own;
static int own_fd = -1, descriptors = -1;

static const char *unescape(char *text) {
  char *to = text;
  for (const char *from = text; *from; to++) {
    bool is_escape = from[0] == '\\' && strspn(from + 1, "01234567") >= 3;
    *to = is_escape ? (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0')) : *from;
    from += is_escape ? 4 : 1;
  }
  *to = 0;
  return text;
}

void parse_mounts(char *text, struct buffer *mounts) {
  for (char *line; (line = strsep(&text, "\n"));) {
    char *field[5];
    for (size_t i = 0; i < COUNT(field); i++) field[i] = strsep(&line, " ");
    if (!field[4]) continue;
    struct mount mount = {strtoull(field[0], NULL, 10), field[2], unescape(field[3]), unescape(field[4])};
    buffer_add(mounts, &mount, sizeof mount);
  }
}

static void load_table(struct mount_table *table, int fd) {
  table->text.length = table->mounts.length = 0;
  while (buffer_read(&table->text, fd) > 0) continue;
  parse_mounts(table->text.bytes, &table->mounts);
}

void reload_mounts(void) {
  if (own_fd < 0) own_fd = proc_open(O_RDONLY, "self/mountinfo"), descriptors = proc_open(O_PATH, "self/fd");
  lseek(own_fd, 0, SEEK_SET);
  load_table(&own, own_fd);
}

struct pollfd mounts_poll(void) {
  return (struct pollfd){own_fd, POLLPRI, 0};
}

static const struct mount *find_mount(const struct mount_table *table, uint64_t id) {
  EACH(struct mount, mount, table->mounts)
    if (mount->id == id) return mount;
  return NULL;
}

static bool join(char into[NAME_BYTES], const char *folder, const char *below) {
  return snprintf(into, NAME_BYTES, "%s%s", *below && !strcmp(folder, "/") ? "" : folder, below) < NAME_BYTES;
}

// Whether the name leads to the place from here, and through which mount.
static bool leads_to(const struct place *place, char *name, uint64_t *mount) {
  struct file_facts facts;
  char *cut = place->exists ? NULL : strrchr(name, '/');
  if (cut) *cut = 0;
  bool is_same = read_facts(AT_FDCWD, *name ? name : "/", &facts) == 0 && same_file(&facts, &place->facts);
  if (cut) *cut = '/';
  if (is_same) *mount = facts.mount;
  return is_same;
}

// Looks through our mounts of the file system that `through` shows, for one that also shows `seen`.
static bool translate(const struct place *place, const struct mount *through, const char *seen,
                      bool (*is_wanted)(const char *), char name[NAME_BYTES], uint64_t *found) {
  char inside[NAME_BYTES], candidate[NAME_BYTES];
  const char *below = through ? path_below(seen, through->point) : NULL;
  if (!below) return false;
  EACH(struct mount, mount, own.mounts) {
    if (mount == through || strcmp(mount->device, through->device) || !join(inside, through->root, below)) continue;
    const char *rest = path_below(inside, mount->root);
    if (!rest || !join(candidate, mount->point, rest) || (is_wanted && !is_wanted(candidate))) continue;
    if (leads_to(place, candidate, found)) return strcpy(name, candidate), true;
  }
  return false;
}

static bool translate_foreign(int thread, struct place *place, char name[NAME_BYTES]) {
  static struct mount_table theirs;
  char root[PATH_MAX];
  int fd = proc_open(O_RDONLY, SHORT_TEXT("%d/mountinfo", thread));
  load_table(&theirs, fd);
  release_fd(fd);
  // A process's table is relative to its root.
  const char *seen = proc_link(root, SHORT_TEXT("%d/root", thread)) ? path_below(name, root) : NULL;
  return seen &&
         translate(place, find_mount(&theirs, place->facts.mount), *seen ? seen : "/", NULL, name, &place->facts.mount);
}

static bool name_fd(int fd, char name[NAME_BYTES]) {
  ssize_t length = readlinkat(descriptors, SHORT_TEXT("%d", fd), name, PATH_MAX - 1);
  name[length < 0 ? 0 : length] = 0;
  return length > 0;
}

// The kernel names nothing deeper than PATH_MAX, so such a folder is named by the nearest one above it that has a name.
static bool name_from_above(int fd, char name[NAME_BYTES]) {
  int here = dup(fd);
  while (here >= 0 && !name_fd(here, name) && errno == ENAMETOOLONG) {
    int above = openat(here, "..", O_PATH | O_CLOEXEC);
    close(here);
    here = above;
  }
  release_fd(here);
  return *name && strcat(name, "/...");
}

bool name_place(int thread, struct place *place, char name[NAME_BYTES]) {
  bool is_exact = name_fd(place->fd, name);
  if ((!is_exact && !name_from_above(place->fd, name)) || *name != '/') return false;
  if (*place->leaf) strcat(strcat(name, name[1] ? "/" : ""), place->leaf);
  if (!place->facts.links) return false;
  if (!is_exact || find_mount(&own, place->facts.mount) || leads_to(place, name, &place->facts.mount)) return true;
  return translate_foreign(thread, place, name);
}

bool is_on_own_mount(const struct place *place) {
  const char *device = SHORT_TEXT("%u:%u", place->facts.major, place->facts.minor);
  EACH(struct mount, mount, own.mounts)
    if (!strcmp(mount->device, device)) return true;
  return false;
}

bool find_name(const struct place *place, char name[NAME_BYTES], bool (*is_wanted)(const char *name)) {
  uint64_t mount;
  return is_wanted(name) || translate(place, find_mount(&own, place->facts.mount), name, is_wanted, name, &mount);
}

bool has_other_name(const struct place *place, const char *name, bool (*is_wanted)(const char *name)) {
  char other[NAME_BYTES];
  uint64_t mount;
  return translate(place, find_mount(&own, place->facts.mount), name, is_wanted, other, &mount);
}

bool has_part_mounted_elsewhere(const struct place *folder, const char *name) {
  char inside[NAME_BYTES];
  const struct mount *through = find_mount(&own, folder->facts.mount);
  const char *below = through ? path_below(name, through->point) : NULL;
  if (!below || !join(inside, through->root, below)) return true;
  EACH(struct mount, mount, own.mounts) {
    const char *rest = strcmp(mount->device, through->device) ? NULL : path_below(mount->root, inside);
    if (rest && *rest) return true;
  }
  return false;
}

static char state_folder[PATH_MAX];

void guard_state_folder(const char *home) {
  char real[PATH_MAX];
  if (realpath(home, real)) strcpy(state_folder, real);
}

bool is_in_state_folder(const char *name) { return *state_folder && path_below(name, state_folder); }
bool is_around_state_folder(const char *name) { return is_in_state_folder(name) || path_below(state_folder, name); }
