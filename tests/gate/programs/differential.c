// differential SEED ROUNDS: the gate's resolver and the kernel must agree on random paths in a random tree.
// A child with its own cwd and descriptors asks the kernel. What it creates is removed again.
#include "../../../shim/gate/names.h"
#include "seeded.h"
#include <sys/socket.h>

enum way { FOLLOWING, NOT_FOLLOWING, IN_ROOT, CREATING, MAKING_FOLDER, WAYS };
enum { FOLDER_FD = 50, FILE_FD, CLOSED_FD };

struct request {
  enum way way;
  int folder;
  char path[PATH_MAX];
};
struct outcome {
  int error;
  struct file_facts facts;
  char name[PATH_MAX];
};

static char top[PATH_MAX];
static const char *const NAMES[] = {"a", "b", "c", "a", "b", "..a", "a..", "x y\n"};

static void random_path(char *path) {
  static const char *const STARTS[] = {"/proc/self/cwd/", "/proc/thread-self/fd/50/", "/dev/fd/50/", "/dev/fd/51",
                                       "/proc/self/fd/../cwd/"};
  static const char *const ODD[] = {".", "..", "..", "", "new", "new"};
  *path = 0;
  if (below(6) == 0) strcat(strcat(strcat(path, below(2) ? "/proc/self/root/.." : ""), top), "/");
  else if (below(6) == 0) strcat(path, PICK(STARTS));
  else if (below(20)) strcat(strcat(path, below(4) ? PICK(NAMES) : ".."), below(2) ? "/" : "");
  for (uint64_t parts = *path ? below(4) : 0; parts > 0; parts--) {
    if (path[strlen(path) - 1] != '/') strcat(path, "/");
    if (below(300) == 0) sprintf(path + strlen(path), "%0*d", NAME_MAX + (int)below(2), 0);
    else strcat(path, below(3) ? PICK(NAMES) : PICK(ODD));
  }
}

static void grow(int folder, int depth) {
  char target[PATH_MAX];
  for (size_t i = 0; i < COUNT(NAMES); i++) {
    uint64_t kind = depth == 0 && i < 2 ? 0 : below(depth < 3 ? 6 : 4) + (depth < 3 ? 0 : 2);
    random_path(target);
    if (kind >= 3) (void)!symlinkat(target, folder, NAMES[i]);
    else if (kind == 2) mknodat(folder, NAMES[i], S_IFREG | 0600, 0);
    else if (mkdirat(folder, NAMES[i], 0700) == 0) {
      int inner = openat(folder, NAMES[i], O_PATH);
      grow(inner, depth + 1);
      close(inner);
    }
  }
}

static struct outcome ask_kernel(const struct request *request) {
  struct outcome outcome = {0};
  struct open_request how = {O_PATH | (request->way == NOT_FOLLOWING ? O_NOFOLLOW : 0), 0,
                             request->way == IN_ROOT ? OPEN_IN_ROOT : 0};
  int made = 0, fd;
  if (request->way == MAKING_FOLDER) made = mkdirat(request->folder, request->path, 0700);
  if (request->way == CREATING) release_fd(made = openat(request->folder, request->path, O_CREAT | O_RDONLY, 0600));
  // RESOLVE_IN_ROOT gives up when anything on the machine is renamed meanwhile.
  do fd = made < 0 ? -1 : (int)syscall(NR_OPENAT2, request->folder, request->path, &how, sizeof how);
  while (fd < 0 && errno == EAGAIN);
  if (fd < 0) return outcome.error = errno, outcome;
  read_facts(fd, "", &outcome.facts);
  proc_link(outcome.name, SHORT_TEXT("self/fd/%d", fd));
  close(fd);
  return outcome;
}

static void serve(int channel) {
  CHECK(chdir("a") == 0, "no cwd");
  dup2(open("../b", O_PATH), FOLDER_FD);
  dup2(open("../file", O_RDONLY | O_CREAT, 0600), FILE_FD);
  struct request request;
  for (struct outcome outcome = {0};
       write(channel, &outcome, sizeof outcome) > 0 && read(channel, &request, sizeof request) > 0;)
    outcome = ask_kernel(&request);
  _exit(0);
}

static long reached, created, failed;

static void compare(int child, int channel, const struct request *request) {
  static const unsigned HOW[] = {FOLLOW, 0, FOLLOW | FOLDER_IS_ROOT, FOLLOW, AS_ENTRY};
  struct place place;
  struct outcome kernel;
  char name[NAME_BYTES] = "";
  int error = resolve(child, request->folder, request->path, HOW[request->way], &place);
  CHECK(error || name_place(child, &place, name), "%s has no name", request->path);
  release_fd(place.fd);
  bool creates = request->way >= CREATING, is_new = !error && !place.exists;
  // Links can climb out of the scratch folder, where nothing may be created.
  if (creates && is_new && !path_below(name, top)) return;
  CHECK(write(channel, request, sizeof *request) > 0 && read(channel, &kernel, sizeof kernel) > 0, "the child is gone");

#define AGREE(condition)                                                                                               \
  CHECK(condition, "way %d from %d, '%s': gate %d '%s', kernel %d '%s'", request->way, request->folder, request->path, \
        error, name, kernel.error, kernel.name)
  if (!kernel.error) {
    AGREE(!error && !strcmp(name, kernel.name));
    AGREE(is_new ? creates : same_file(&place.facts, &kernel.facts) && request->way != MAKING_FOLDER);
    AGREE(!is_new || remove(name) == 0);
    is_new ? created++ : reached++;
    return;
  }
  failed++;
  if (!creates) AGREE(kernel.error == (is_new ? ENOENT : error));
  // A folder, or a name with a slash after it, cannot be opened for creating.
  else if (!error) AGREE(kernel.error == (request->way == CREATING ? EISDIR : is_new ? 0 : EEXIST));
}

static int lowest_free_fd(void) {
  int fd = dup(STDOUT_FILENO);
  return close(fd), fd;
}

int main(int argc, char **argv) {
  static const int FOLDERS[] = {AT_FDCWD,  AT_FDCWD,  AT_FDCWD, AT_FDCWD, FOLDER_FD,
                                FOLDER_FD, FOLDER_FD, FILE_FD,  CLOSED_FD};
  int channel[2];
  CHECK(argc == 3 && mkdir(argv[1], 0700) == 0 && chdir(argv[1]) == 0 && getcwd(top, sizeof top), "no folder");
  random_state = (uint64_t)atol(argv[1]);
  grow(AT_FDCWD, 0);
  socketpair(AF_UNIX, SOCK_SEQPACKET, 0, channel);
  int child = fork();
  close(channel[child ? 1 : 0]);
  if (!child) serve(channel[1]);
  CHECK(read(channel[0], &(struct outcome){0}, sizeof(struct outcome)) > 0, "the child did not start");
  reload_mounts();
  int free_fd = lowest_free_fd();
  static struct request request;
  for (; round_number < atol(argv[2]); round_number++) {
    request.way = (enum way)below(WAYS);
    request.folder = PICK(FOLDERS);
    random_path(request.path);
    compare(child, channel[0], &request);
    CHECK(lowest_free_fd() == free_fd, "a descriptor leaked for '%s'", request.path);
  }
  printf("{\"reached\": %ld, \"created\": %ld, \"failed\": %ld}\n", reached, created, failed);
}
