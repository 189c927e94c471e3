#include "resolve.h"
#include "process.h"
#include <sys/vfs.h>

enum { MOST_LINKS = 40 };

struct walk {
  int thread, here, root, links;
  // What is left of the path. It sits at the end of `text`, so that a link's target can be put before it.
  char *rest;
};
static char text[(MOST_LINKS + 2) * PATH_MAX];

static int open_path(int folder, const char *name, int flags) { return open_at(folder, name, O_PATH | flags); }

static int move_to(struct walk *walk, int fd) {
  if (fd < 0) return errno;
  if (walk->here != walk->root) release_fd(walk->here);
  walk->here = fd;
  return 0;
}

static int entry_error(void) { return errno == EACCES ? EPERM : errno == ENOENT ? EBADF : errno; }

static int open_root(struct walk *walk) {
  if (walk->root < 0) walk->root = proc_open(O_PATH, SHORT_TEXT("%d/root", walk->thread));
  return walk->root < 0 ? entry_error() : 0;
}

static int move_to_root(struct walk *walk) {
  int error = open_root(walk);
  return error ? error : move_to(walk, walk->root);
}

static int move_up(struct walk *walk) {
  struct file_facts here, root;
  int error = open_root(walk);
  if (error) return error;
  if (read_facts(walk->here, "", &here) < 0 || read_facts(walk->root, "", &root) < 0) return errno;
  return move_to(walk, open_path(walk->here, same_file(&here, &root) && here.mount == root.mount ? "." : "..", 0));
}

// Crosses all the folders in one call where that is sure to end as the caller's own call would.
static int leap(struct walk *walk) {
  char *last = walk->rest + strlen(walk->rest);
  while (last > walk->rest && last[-1] == '/') last--;
  while (last > walk->rest && last[-1] != '/') last--;
  if (last == walk->rest || memmem(walk->rest, (size_t)(last - walk->rest), "../", 3)) return 0;
  struct open_request request = {O_PATH | O_CLOEXEC | O_DIRECTORY, 0, OPEN_NO_SYMLINKS};
  last[-1] = 0;
  int fd = (int)syscall(NR_OPENAT2, walk->here, walk->rest, &request, sizeof request);
  int error = errno;
  // Links such as /bin. On the root's own mount they cannot lead through /proc, where `self` would mean the gate.
  request.resolve = OPEN_IN_ROOT | OPEN_ON_ONE_MOUNT;
  if (fd < 0 && error == ELOOP && walk->here == walk->root && !walk->links)
    fd = (int)syscall(NR_OPENAT2, walk->here, walk->rest, &request, sizeof request);
  last[-1] = '/';
  if (fd < 0) return error == ENOENT ? ENOENT : 0;
  walk->rest = last;
  return move_to(walk, fd);
}

static int begin_text(struct walk *walk) {
  int error = *walk->rest == '/' ? move_to_root(walk) : 0;
  walk->rest += strspn(walk->rest, "/");
  return error ? error : leap(walk);
}

static int follow_link(struct walk *walk, const char *name) {
  struct statfs system;
  struct file_facts folder;
  if (++walk->links > MOST_LINKS) return ELOOP;
  if (fstatfs(walk->here, &system) == 0 && system.f_type == PROC_MAGIC && read_facts(walk->here, "", &folder) == 0) {
    // Links such as fd/3 and cwd lead to an open file, whatever their text says.
    if (folder.inode != PROC_ROOT_INODE) return move_to(walk, open_path(walk->here, name, 0));
    if (!strcmp(name, "self"))
      return move_to(walk, proc_open(O_PATH, SHORT_TEXT("%d", process_of_thread(walk->thread))));
    if (!strcmp(name, "thread-self"))
      return move_to(walk, proc_open(O_PATH, SHORT_TEXT("%d/task/%d", process_of_thread(walk->thread), walk->thread)));
  }
  char target[PATH_MAX];
  ssize_t length = readlinkat(walk->here, name, target, sizeof target);
  if (length <= 0) return length ? errno : ENOENT;
  walk->rest = memcpy(walk->rest - length, target, (size_t)length);
  return begin_text(walk);
}

static int walk_to_place(struct walk *walk, unsigned how, struct place *place) {
  char *name = place->leaf;
  for (int error = begin_text(walk);;) {
    if (error) return error;
    bool had_slash = *walk->rest == '/';
    walk->rest += strspn(walk->rest, "/");
    size_t length = strcspn(walk->rest, "/");
    if (length >= sizeof place->leaf) return ENAMETOOLONG;
    memcpy(name, walk->rest, length);
    name[length] = 0;
    walk->rest += length;
    bool is_last = !walk->rest[strspn(walk->rest, "/")], wants_folder = length ? *walk->rest == '/' : had_slash;

    if (!length && how & AS_ENTRY) return EINVAL;
    if (!strcmp(name, ".")) error = move_to(walk, open_path(walk->here, ".", 0));
    else if (!strcmp(name, "..")) error = move_up(walk);
    else if (read_facts(walk->here, name, &place->facts) < 0) {
      if (errno != ENOENT || !is_last) return errno;
      return read_facts(walk->here, "", &place->facts) < 0 ? errno : place->facts.links ? 0 : ENOENT;
    } else if (length && S_ISLNK(place->facts.mode) &&
               (!is_last || how & FOLLOW || (wants_folder && !(how & AS_ENTRY))))
      error = follow_link(walk, name);
    else if (!is_last) error = move_to(walk, open_path(walk->here, name, O_NOFOLLOW | O_DIRECTORY));
    else {
      place->exists = true;
      return wants_folder && !S_ISDIR(place->facts.mode) ? ENOTDIR : 0;
    }
  }
}

int resolve(int thread, int folder, const char *path, unsigned how, struct place *place) {
  size_t size = strlen(path) + 1;
  place->fd = -1;
  if (size > PATH_MAX) return ENAMETOOLONG;
  if (!*path && !(how & EMPTY_IS_FOLDER)) return ENOENT;
  struct walk walk = {thread, -1, -1, 0, memcpy(text + sizeof text - size, path, size)};
  if (*path != '/' || how & FOLDER_IS_ROOT) {
    const char *start = folder == AT_FDCWD ? SHORT_TEXT("%d/cwd", thread) : SHORT_TEXT("%d/fd/%d", thread, folder);
    walk.here = proc_open(O_PATH, start);
    if (walk.here < 0) return entry_error();
    if (how & FOLDER_IS_ROOT) walk.root = walk.here;
  }
  place->exists = false;
  int error = walk_to_place(&walk, how, place);
  if (walk.root != walk.here) release_fd(walk.root);
  if (error) release_fd(walk.here);
  else place->fd = walk.here;
  return error;
}
