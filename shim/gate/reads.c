#include "reads.h"
#include "filter.h"
#include "process.h"

// Package managers hard-link every file that they install, so the daemon cannot be asked about each file that has
// several names. The gate looks for the watched files itself, and spends at most one part in REST_PER_WALK on that.
enum { REST_PER_WALK = 50, QUICK_WALK_US = 5000, LONGEST_WALK_US = 1000000, LISTING_SLOTS = 1 << 16 };

struct identity {
  uint64_t inode;
  uint32_t major, minor;
};

// The paths and the patterns' folders, and the sorted identities of the files that they led to.
static struct buffer roots, watched_files;
static struct {
  int64_t began, took, lasts_until;
  bool is_cut_short;
} walk;
static uint64_t listings[LISTING_SLOTS];

void watch_reads_of(char *path) {
  filter_add(READS, path);
  buffer_add(&roots, &path, sizeof path);
}

void watch_no_reads(void) { roots.length = 0, walk.lasts_until = 0; }
bool are_reads_watched(void) { return roots.length; }

static int64_t now_us(void) { return clock_us(CLOCK_MONOTONIC); }

static int compare_identities(const void *a, const void *b) { return memcmp(a, b, sizeof(struct identity)); }

static void gather(char path[PATH_MAX], unsigned char type) {
  enum nearness nearness = nearness_of(READS, path);
  struct file_facts facts;
  if (nearness == FAR || (nearness != WATCHED && type != DT_DIR && type != DT_UNKNOWN)) return;
  walk.is_cut_short |= now_us() - walk.began > LONGEST_WALK_US;
  if (walk.is_cut_short || read_facts(AT_FDCWD, *path ? path : "/", &facts) < 0) return;
  if (nearness == WATCHED && !S_ISDIR(facts.mode))
    buffer_add(&watched_files, &(struct identity){facts.inode, facts.major, facts.minor}, sizeof(struct identity));
  DIR *folder = S_ISDIR(facts.mode) ? opendir(*path ? path : "/") : NULL;
  if (!folder) return;
  size_t length = strlen(path);
  for (struct dirent *entry; !walk.is_cut_short && (entry = readdir(folder));) {
    const char *name = entry->d_name;
    if (!strcmp(name, ".") || !strcmp(name, "..") || length + 1 + strlen(name) >= PATH_MAX) continue;
    path[length] = '/';
    strcpy(path + length + 1, name);
    gather(path, entry->d_type);
  }
  closedir(folder);
}

static bool is_below_earlier_root(const char *const *root) {
  for (const char *const *earlier_root = ITEMS(const char *, roots); earlier_root < root; earlier_root++)
    if (path_below(*root, *earlier_root)) return true;
  return false;
}

static void find_watched_files(void) {
  char path[PATH_MAX];
  walk.began = now_us();
  walk.is_cut_short = false;
  watched_files.length = 0;
  EACH(const char *, root, roots)
    if (!is_below_earlier_root(root) && strlen(*root) < PATH_MAX) gather(strcpy(path, *root), DT_UNKNOWN);
  if (watched_files.length)
    qsort(watched_files.bytes, ITEM_COUNT(struct identity, watched_files), sizeof(struct identity), compare_identities);
  walk.took = now_us() - walk.began;
  walk.lasts_until = walk.began + REST_PER_WALK * walk.took;
}

bool may_be_watched_file(const struct file_facts *facts) {
  if (now_us() >= walk.lasts_until) find_watched_files();
  if (walk.is_cut_short || !watched_files.length) return walk.is_cut_short;
  return bsearch(&(struct identity){facts->inode, facts->major, facts->minor}, watched_files.bytes,
                 ITEM_COUNT(struct identity, watched_files), sizeof(struct identity), compare_identities);
}

void doubt_watched_files(void) {
  if (walk.took < QUICK_WALK_US) walk.lasts_until = 0;
}

static bool is_watched_name(const char *name) { return nearness_of(READS, name) == WATCHED; }

bool is_read_watched(const struct place *place, char name[NAME_BYTES]) {
  if (!are_reads_watched()) return false;
  return find_name(place, name, is_watched_name) || (place->facts.links > 1 && may_be_watched_file(&place->facts));
}

static uint64_t listing_of(int thread, const struct file_facts *folder) {
  uint64_t hash = 0, parts[] = {(uint64_t)process_of_thread(thread), folder->major, folder->minor, folder->inode};
  for (size_t i = 0; i < COUNT(parts); i++) hash = (hash ^ parts[i]) * 0x9e3779b97f4a7c15u, hash ^= hash >> 32;
  return hash;
}

void note_listing(int thread, const struct file_facts *folder) {
  uint64_t listing = listing_of(thread, folder);
  listings[listing % LISTING_SLOTS] = listing;
}

bool has_listed_folder_of(int thread, const struct place *file) {
  struct file_facts folder;
  if (!*file->leaf || read_facts(file->fd, "", &folder) < 0) return false;
  uint64_t listing = listing_of(thread, &folder);
  return listings[listing % LISTING_SLOTS] == listing;
}
