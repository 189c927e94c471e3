// fuzz SEED ROUNDS: feeds mutated input to each of the gate's decoders. There is no listener, so no call is ever run.
#include "../../../shim/gate/filter.h"
#include "../../../shim/gate/judges.h"
#include "../../../shim/gate/memory.h"
#include "../../../shim/gate/names.h"
#include "../../../shim/gate/policy.h"
#include "../../../shim/gate/questions.h"
#include "seeded.h"
#include <sys/mman.h>

enum { PAGE = 4096, ARENA = 4 * PAGE };

static void judge(const struct call *call) {
  if (call->trap->kind == TRAP_EXEC) judge_exec(call);
  else if (is_file_trap(call->trap->kind)) judge_file(call);
  else judge_connect(call);
}

// Exactly as long as its contents, so that the sanitizer sees a read past the end.
static char *mutated(const char *sample, size_t *length, bool is_text) {
  static const char BYTES[] = {0, 1, '\n', ' ', '\\', '/', ')', '(', '-', '0', '7', '9', '=', '*', ':', (char)0xff};
  struct buffer bytes = {0};
  buffer_add(&bytes, sample, *length);
  for (uint64_t edits = below(5); edits > 0 && bytes.length; edits--) {
    size_t at = below(bytes.length), kind = below(4);
    if (kind == 0) buffer_cut(&bytes, at, below(bytes.length - at + 1));
    else if (kind == 1) buffer_add(&bytes, sample + at % *length, below(*length - at % *length));
    else memset(bytes.bytes + at, PICK(BYTES), kind == 2 ? 1 : below(bytes.length - at));
  }
  *length = bytes.length;
  char *exact = memcpy(malloc(bytes.length + is_text), bytes.bytes, bytes.length + is_text);
  buffer_free(&bytes);
  return exact;
}

static long frames, stats, mounts, paths, questions;

static void fuzz_frames(void) {
  static const char BODY[] =
      "exec=cached\0name=sh\0word=x\0path=/a//\0path=/\0path=\0links=1\0port=99999999999999999999\0port=*\0guard=7"
      "\0path=/a//**/**/*.x\0path=///*";
  static struct buffer stream;
  stream.length = 0;
  frame_append(&stream, &(struct buffer){(char *)BODY, sizeof BODY, 0});
  size_t length = stream.length;
  char *bytes = mutated(stream.bytes, &length, false);
  struct fields fields;
  ssize_t size = frame_decode(bytes, length, &fields);
  CHECK(size <= (ssize_t)length, "%zd", size);
  if (size > 0) {
    frames++;
    policy_replace(fields);
    const char *number = next_field(&fields);
    take_answer("allow", number, fields, judge);
    take_answer("refuse", number, fields, judge);
    policy_names("/bin/-sh"), nearness_of(CHANGES, "/a/b/c.x"), nearness_of(CHANGES, "/"), policy_has_word_in(BODY, sizeof BODY);
  }
  free(bytes);
}

static void fuzz_proc_files(void) {
  static const char STAT[] = "77 (a) S 1 (b) R 5 6 7 0 -1 4194368 1 2 3 4 5 6 7 8 20 0 3 0 9876 1 2";
  static const char MOUNTS[] =
      "21 1 8:1 / / rw - ext4 /dev/a rw\n22 21 8:1 /a\\040b /m\\134\\012 rw - ext4 /dev/a rw\n";
  static struct buffer table;
  struct process process;
  size_t length = sizeof STAT - 1;
  char *text = mutated(STAT, &length, true);
  stats += parse_stat(text, &process);
  CHECK(strcmp(text, STAT) || (process.state == 'R' && process.parent == 5 && process.start == 9876), "stat");
  free(text);
  length = sizeof MOUNTS - 1;
  text = mutated(MOUNTS, &length, true);
  bool is_intact = !strcmp(text, MOUNTS);
  table.length = 0;
  parse_mounts(text, &table);
  EACH(struct mount, mount, table) mounts += strlen(mount->root) + strlen(mount->point) <= length;
  CHECK(!is_intact || !strcmp(ITEMS(struct mount, table)[1].point, "/m\\\n"), "mounts");
  free(text);
}

// Low enough for 32-bit pointers, and followed by a page that cannot be read.
static char *arena;

static uint64_t random_address(void) {
  return (uintptr_t)arena + (below(3) ? below(ARENA / 64) * 64 : below(2) ? ARENA - below(9) : below(ARENA));
}

static void fill_arena(void) {
  static const char *const TEXTS[] = {"/bin/sh", "../fuzz",  "/proc/self/exe",     "/dev/fd/1", "/",  ".",
                                      "a/../b/", "\1\0sock", "\2\0\0\1\177\0\0\1", "\12\0\0\1", "-c", "/tmp/."};
  memset(arena, below(8) ? 0 : below(2) ? '/' : 'a', ARENA);
  for (size_t at = 0; at < ARENA; at += 64) {
    const char *text = PICK(TEXTS);
    uint64_t pointers[] = {random_address(), random_address(), below(2) * random_address()};
    if (below(3) == 0) memcpy(arena + at, pointers, sizeof pointers);
    else if (below(8) && (at < PAGE || !arena[at])) memcpy(arena + at, text, strlen(text));
  }
}

static void fuzz_memory(void) {
  char path[PATH_MAX];
  uint64_t address = random_address();
  const char *there = (const char *)(uintptr_t)address;
  size_t room = (size_t)(arena + ARENA - there), length = strnlen(there, room);
  memory_select(getpid(), false);
  int error = read_path(address, path);
  CHECK(error == (length >= PATH_MAX ? ENAMETOOLONG
                  : length == room   ? EFAULT
                                     : 0),
        "%d for %zu of %zu", error, length, room);
  CHECK(error || !strcmp(path, there), "another path");
  paths += !error;
}

static void fuzz_call(void) {
  static const int64_t NUMBERS[] = {
      0, 0, 1, 2, 16, 28, 110, AT_FDCWD, AT_FDCWD, -1, AT_EMPTY_PATH, O_CREAT | O_WRONLY, INT_MIN, INT64_MAX};
  struct call call = {.thread = getpid(), .data.arch = below(4) ? ARCH_NATIVE : ARCH_COMPAT};
  do call.data.number = (int)below(470);
  while (!(call.trap = find_trap(&call.data)) || call.trap->kind >= TRAP_KILL);
  for (int i = 1; i <= 6; i++) {
    const struct trap *trap = call.trap;
    bool is_pointer = i == trap->path || i == trap->second_path || i == trap->argv || i == trap->address;
    call.data.args[i - 1] = below(8) < (is_pointer ? 7u : 1u) ? random_address() : (uint64_t)PICK(NUMBERS);
  }
  memory_select(call.thread, call.data.arch != ARCH_NATIVE);
  judge(&call);
  questions += has_question(call.thread);
  expire_questions(now_ms());
}

int main(int argc, char **argv) {
  CHECK(argc == 3, "usage");
  random_state = (uint64_t)atol(argv[1]);
  arena = mmap((void *)0x20000000, 2 * 65536, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(arena + 65536, 65536);
  arena += 65536 - ARENA;
  reload_mounts();
  int free_fd = dup(STDOUT_FILENO);
  close(free_fd);
  for (; round_number < atol(argv[2]); round_number++) {
    if (round_number % 64 == 0) fill_arena();
    fuzz_frames();
    fuzz_proc_files();
    fuzz_memory();
    fuzz_call();
    for (int fd = free_fd; fd < free_fd + 4; fd++) CHECK(fcntl(fd, F_GETFD) < 0, "descriptor %d leaked", fd);
  }
  printf("{\"frames\": %ld, \"stats\": %ld, \"mounts\": %ld, \"paths\": %ld, \"questions\": %ld}\n", frames, stats,
         mounts, paths, questions);
}
