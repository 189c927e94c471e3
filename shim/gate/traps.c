#include "traps.h"
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>

#define NONE (-1)
#define EVERYWHERE(number) number, number, number, number
#define AT .folder = 1, .path = 2
#define TWO_AT AT, .second_folder = 3, .second_path = 4
#define WHEN(condition, argument) .test = condition, .tested = argument

static const struct trap TRAPS[] = {
    {59, 11, 221, 11, TRAP_EXEC, .path = 1, .argv = 2},                             // execve
    {322, 358, 281, 387, TRAP_EXEC, AT, .argv = 3, .flags = 5},                     // execveat
    {257, 295, 56, 322, TRAP_OPEN, AT, .flags = 3, WHEN(IF_OPENING, 3)},            // openat
    {16, 54, 29, 54, TRAP_MODE, .folder = 1, WHEN(IF_CHANGING_FILE, 2)},            // ioctl
    {2, 5, NONE, 5, TRAP_OPEN, .path = 1, .flags = 2, WHEN(IF_OPENING, 2)},         // open
    {EVERYWHERE(437), TRAP_OPEN_HOW, AT, .flags = 3},                               // openat2
    {304, 342, 265, 371, TRAP_OPEN_HANDLE, WHEN(IF_OPENING, 3)},                    // open_by_handle_at
    {85, 8, NONE, 8, TRAP_CREAT, .path = 1},                                        // creat
    {76, 92, 45, 92, TRAP_TRUNCATE, .path = 1},                                     // truncate
    {NONE, 193, NONE, 193, TRAP_TRUNCATE, .path = 1},                               // truncate64
    {83, 39, NONE, 39, TRAP_MAKE, .path = 1},                                       // mkdir
    {258, 296, 34, 323, TRAP_MAKE, AT},                                             // mkdirat
    {133, 14, NONE, 14, TRAP_MAKE, .path = 1},                                      // mknod
    {259, 297, 33, 324, TRAP_MAKE, AT},                                             // mknodat
    {88, 83, NONE, 83, TRAP_SYMLINK, .path = 2},                                    // symlink
    {266, 304, 36, 331, TRAP_SYMLINK, .folder = 2, .path = 3},                      // symlinkat
    {49, 361, 200, 282, TRAP_BIND, .address = 2},                                   // bind
    {87, 10, NONE, 10, TRAP_DELETE, .path = 1},                                     // unlink
    {84, 40, NONE, 40, TRAP_DELETE, .path = 1},                                     // rmdir
    {263, 301, 35, 328, TRAP_DELETE, AT, .flags = 3},                               // unlinkat
    {82, 38, NONE, 38, TRAP_RENAME, .path = 1, .second_path = 2},                   // rename
    {264, 302, 38, 329, TRAP_RENAME, TWO_AT},                                       // renameat
    {316, 353, 276, 382, TRAP_RENAME, TWO_AT, .flags = 5},                          // renameat2
    {86, 9, NONE, 9, TRAP_LINK, .path = 1, .second_path = 2},                       // link
    {265, 303, 37, 330, TRAP_LINK, TWO_AT, .flags = 5},                             // linkat
    {90, 15, NONE, 15, TRAP_MODE, .path = 1},                                       // chmod
    {91, 94, 52, 94, TRAP_MODE, .folder = 1},                                       // fchmod
    {268, 306, 53, 333, TRAP_MODE, AT},                                             // fchmodat
    {EVERYWHERE(452), TRAP_MODE, AT, .flags = 4},                                   // fchmodat2
    {92, 182, NONE, 182, TRAP_MODE, .path = 1},                                     // chown
    {NONE, 212, NONE, 212, TRAP_MODE, .path = 1},                                   // chown32
    {94, 16, NONE, 16, TRAP_LINK_MODE, .path = 1},                                  // lchown
    {NONE, 198, NONE, 198, TRAP_LINK_MODE, .path = 1},                              // lchown32
    {93, 95, 55, 95, TRAP_MODE, .folder = 1},                                       // fchown
    {NONE, 207, NONE, 207, TRAP_MODE, .folder = 1},                                 // fchown32
    {260, 298, 54, 325, TRAP_MODE, AT, .flags = 5},                                 // fchownat
    {188, 226, 5, 226, TRAP_MODE, .path = 1},                                       // setxattr
    {189, 227, 6, 227, TRAP_LINK_MODE, .path = 1},                                  // lsetxattr
    {190, 228, 7, 228, TRAP_MODE, .folder = 1},                                     // fsetxattr
    {EVERYWHERE(463), TRAP_MODE, AT, .flags = 3},                                   // setxattrat
    {197, 235, 14, 235, TRAP_MODE, .path = 1},                                      // removexattr
    {198, 236, 15, 236, TRAP_LINK_MODE, .path = 1},                                 // lremovexattr
    {199, 237, 16, 237, TRAP_MODE, .folder = 1},                                    // fremovexattr
    {EVERYWHERE(466), TRAP_MODE, AT, .flags = 3},                                   // removexattrat
    {EVERYWHERE(469), TRAP_MODE, AT, .flags = 5},                                   // file_setattr
    {132, 30, NONE, NONE, TRAP_TIMES, .path = 1},                                   // utime
    {235, 271, NONE, 269, TRAP_TIMES, .path = 1},                                   // utimes
    {261, 299, NONE, 326, TRAP_TIMES, AT},                                          // futimesat
    {280, 320, 88, 348, TRAP_TIMES, AT, .flags = 4},                                // utimensat
    {NONE, 412, NONE, 412, TRAP_TIMES, AT, .flags = 4},                             // utimensat_time64
    {42, 362, 203, 283, TRAP_CONNECT, .address = 2},                                // connect
    {44, 369, 206, 290, TRAP_CONNECT, .address = 5, WHEN(IF_NOT_NULL, 5)},          // sendto
    {46, 370, 211, 296, TRAP_SEND_MESSAGE, .address = 2, WHEN(IF_FAST_OPEN, 3)},    // sendmsg
    {307, 345, 269, 374, TRAP_SEND_MESSAGE, .address = 2, WHEN(IF_FAST_OPEN, 4)},   // sendmmsg
    {NONE, 102, NONE, NONE, TRAP_SOCKETCALL, .address = 2, WHEN(IF_CONNECTING, 1)}, // socketcall
    {62, 37, 129, 37, TRAP_KILL, .target = 1, WHEN(IF_HARMFUL, 2)},                 // kill
    {200, 238, 130, 238, TRAP_SIGNAL, .target = 1, WHEN(IF_HARMFUL, 2)},            // tkill
    {234, 270, 131, 268, TRAP_SIGNAL, .target = 1, WHEN(IF_HARMFUL, 3)},            // tgkill
    {129, 178, 138, 178, TRAP_SIGNAL, .target = 1, WHEN(IF_HARMFUL, 2)},            // rt_sigqueueinfo
    {297, 335, 240, 363, TRAP_SIGNAL, .target = 1, WHEN(IF_HARMFUL, 3)},            // rt_tgsigqueueinfo
    {EVERYWHERE(424), TRAP_SIGNAL_PIDFD, .target = 1, WHEN(IF_HARMFUL, 2)},         // pidfd_send_signal
    {101, 26, 117, 26, TRAP_PTRACE, .target = 2, WHEN(IF_ATTACHING, 1)},            // ptrace
    // An unprivileged gate could not read an undumpable process.
    {157, 172, 167, 172, TRAP_PRETEND, WHEN(IF_UNDUMPABLE, 1)}, // prctl
    // A ring makes file and socket calls that no filter sees.
    {EVERYWHERE(425), TRAP_ABSENT, .test = ALWAYS}, // io_uring_setup
};

// The requests that change a file through a descriptor that is open only for reading.
static const uint32_t FILE_CHANGES[] = {
    _IOW('f', 2, int64_t), _IOW('f', 2, int32_t), // FS_IOC_SETFLAGS, and its 32-bit form
    _IOW('v', 2, int64_t), _IOW('v', 2, int32_t), // FS_IOC_SETVERSION
    _IOW('f', 4, int64_t), _IOW('f', 4, int32_t), // EXT4_IOC_SETVERSION
    _IOW('X', 32, char[28]),                      // FS_IOC_FSSETXATTR
    _IOW('f', 133, char[128]),                    // FS_IOC_ENABLE_VERITY
    _IOR('f', 19, char[12]),                      // FS_IOC_SET_ENCRYPTION_POLICY
    _IO('f', 9),                                  // EXT4_IOC_MIGRATE
    _IOW('r', 0x11, uint32_t),                    // FAT_IOCTL_SET_ATTRIBUTES
    _IOW(0x94, 26, uint64_t),                     // BTRFS_IOC_SUBVOL_SETFLAGS
};

static int number_of(const struct trap *trap, uint32_t arch) {
#if defined(__x86_64__)
  return arch == ARCH_NATIVE ? trap->x64 : trap->i386;
#else
  return arch == ARCH_NATIVE ? trap->arm64 : trap->arm32;
#endif
}

const struct trap *find_trap(const struct syscall_data *call) {
  for (size_t i = 0; i < COUNT(TRAPS); i++)
    if (call->number != NONE && number_of(&TRAPS[i], call->arch) == call->number) return &TRAPS[i];
  return NULL;
}

enum { MOST_STEPS_PER_TRAP = 10, SOCKETCALL_CONNECT = 3 };
static struct bpf_step steps[2 * (COUNT(TRAPS) * MOST_STEPS_PER_TRAP + COUNT(FILE_CHANGES) + 8)];
static uint16_t length;
static bool traps_reads;

static void step(uint16_t code, uint32_t value, uint8_t if_true, uint8_t if_false) {
  steps[length++] = (struct bpf_step){code, if_true, if_false, value};
}

static void load_argument(int argument, int half) {
  step(BPF_LOAD, (uint32_t)(offsetof(struct syscall_data, args) + 8 * (size_t)(argument - 1) + 4 * (size_t)half), 0, 0);
}

// Falls through to trap the call, and skips one step more to allow it.
static void add_test(const struct trap *trap) {
  // Signal 0 only asks, and the others neither end nor stop a supervisor. Go preempts its threads with SIGURG.
  static const uint32_t HARMLESS[] = {0, SIGCHLD, SIGCONT, SIGURG, SIGWINCH};
  if (trap->test != ALWAYS) load_argument(trap->tested, 0);
  switch (trap->test) {
  case ALWAYS: break;
  case IF_OPENING:
    step(BPF_IF_ANY, O_WRONLY | O_RDWR | O_CREAT | O_TRUNC | ~KNOWN_OPEN_FLAGS, traps_reads, !traps_reads);
    // Nothing is read through an O_PATH descriptor until it is opened again.
    if (traps_reads) step(BPF_IF_ANY, O_PATH, 1, 0);
    break;
  case IF_FAST_OPEN: step(BPF_IF_ANY, MSG_FASTOPEN, 0, 1); break;
  case IF_CONNECTING: step(BPF_IF_EQUAL, SOCKETCALL_CONNECT, 0, 1); break;
  case IF_NOT_NULL:
    step(BPF_IF_EQUAL, 0, 0, 2);
    load_argument(trap->tested, 1);
    step(BPF_IF_EQUAL, 0, 1, 0);
    break;
  case IF_HARMFUL:
    for (size_t i = 0; i < COUNT(HARMLESS); i++) step(BPF_IF_EQUAL, HARMLESS[i], (uint8_t)(COUNT(HARMLESS) - i), 0);
    break;
  case IF_CHANGING_FILE:
    for (size_t left = COUNT(FILE_CHANGES); left-- > 0;) step(BPF_IF_EQUAL, FILE_CHANGES[left], (uint8_t)left, !left);
    break;
  case IF_ATTACHING:
    step(BPF_IF_EQUAL, PTRACE_ATTACH, 1, 0);
    step(BPF_IF_EQUAL, PTRACE_SEIZE, 0, 1);
    break;
  case IF_UNDUMPABLE:
    step(BPF_IF_EQUAL, PR_SET_DUMPABLE, 0, 3);
    load_argument(2, 0);
    step(BPF_IF_EQUAL, 0, 0, 1);
    break;
  }
}

static void add_trap(const struct trap *trap, int number) {
  uint16_t start = length;
  step(BPF_IF_EQUAL, (uint32_t)number, 0, 0);
  add_test(trap);
  uint32_t verdict = trap->kind == TRAP_PRETEND  ? VERDICT_ERRNO
                     : trap->kind == TRAP_ABSENT ? VERDICT_ERRNO | ENOSYS
                                                 : VERDICT_NOTIFY;
  step(BPF_RETURN, verdict, 0, 0);
  if (trap->test != ALWAYS) step(BPF_RETURN, VERDICT_ALLOW, 0, 0);
  steps[start].if_false = (uint8_t)(length - start - 1);
}

static void add_architecture(uint32_t arch, bool with_files) {
  step(BPF_IF_EQUAL, arch, 1, 0);
  uint16_t skip = length;
  step(BPF_JUMP, 0, 0, 0);
  step(BPF_LOAD, offsetof(struct syscall_data, number), 0, 0);
  step(BPF_IF_AT_LEAST, X32_BIT, 0, 2);
  // A tracer skips a call by making its number -1, and sets the result itself.
  step(BPF_IF_EQUAL, UINT32_MAX, 1, 0);
  step(BPF_RETURN, VERDICT_ERRNO | ENOSYS, 0, 0);
  for (size_t i = 0; i < COUNT(TRAPS); i++) {
    int number = number_of(&TRAPS[i], arch);
    if (number != NONE && (with_files || !is_file_trap(TRAPS[i].kind))) add_trap(&TRAPS[i], number);
  }
  step(BPF_RETURN, VERDICT_ALLOW, 0, 0);
  steps[skip].value = (uint32_t)(length - skip - 1);
}

struct listener install_filter(bool with_files, bool with_reads) {
  traps_reads = with_reads;
  step(BPF_LOAD, offsetof(struct syscall_data, arch), 0, 0);
  add_architecture(ARCH_NATIVE, with_files);
  add_architecture(ARCH_COMPAT, with_files);
  step(BPF_RETURN, VERDICT_KILL, 0, 0);
  struct listener listener = {.is_patient = true};
  for (;;) {
    // Without SPEC_ALLOW, older kernels slow every filtered process down with a speculation barrier.
    int flags = FILTER_NEW_LISTENER | FILTER_SPEC_ALLOW | (listener.is_patient ? FILTER_WAIT_KILLABLE : 0);
    listener.fd = (int)syscall(SYS_seccomp, SECCOMP_INSTALL, flags, &(struct bpf_program){length, steps});
    if (listener.fd >= 0) return listener;
    if (errno == EINVAL && listener.is_patient) listener.is_patient = false;
    else if (errno == EACCES && !listener.drops_privileges && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
      listener.drops_privileges = true;
    else return listener;
  }
}
