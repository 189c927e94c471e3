// The parts of the kernel's ABI that the gate uses. Spelled out here because the gate must build with musl, which has
// no <linux/…> headers, and with headers older than the kernel that it runs on.
#pragma once
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#define ARCH_NATIVE 0xc000003eu
#define ARCH_COMPAT 0x40000003u
#elif defined(__aarch64__)
#define ARCH_NATIVE 0xc00000b7u
#define ARCH_COMPAT 0x40000028u
#else
#error "the gate supports x86-64 and arm64"
#endif
#define X32_BIT 0x40000000u

struct bpf_step {
  uint16_t code;
  uint8_t if_true, if_false;
  uint32_t value;
};
struct bpf_program {
  uint16_t length;
  const struct bpf_step *steps;
};
enum {
  BPF_LOAD = 0x20,
  BPF_JUMP = 0x05,
  BPF_IF_EQUAL = 0x15,
  BPF_IF_AT_LEAST = 0x35,
  BPF_IF_ANY = 0x45,
  BPF_RETURN = 6
};

struct syscall_data {
  int32_t number;
  uint32_t arch;
  uint64_t instruction, args[6];
};
struct notification {
  uint64_t id;
  uint32_t thread, flags;
  struct syscall_data data;
};
struct notification_reply {
  uint64_t id;
  int64_t value;
  int32_t error;
  uint32_t flags;
};
// struct seccomp_notif_addfd
struct descriptor_gift {
  uint64_t id;
  uint32_t flags, ours, theirs, their_flags;
};

#define VERDICT_KILL 0x80000000u
#define VERDICT_ERRNO 0x00050000u
#define VERDICT_NOTIFY 0x7fc00000u
#define VERDICT_ALLOW 0x7fff0000u
enum { SECCOMP_INSTALL = 1, FILTER_SPEC_ALLOW = 4, FILTER_NEW_LISTENER = 8, FILTER_WAIT_KILLABLE = 32 };
enum { REPLY_CONTINUE = 1, LISTENER_SYNC_WAKE_UP = 1, GIFT_AT_NUMBER = 1 };
#define LISTENER_RECEIVE _IOWR('!', 0, struct notification)
#define LISTENER_SEND _IOWR('!', 1, struct notification_reply)
// The number that every kernel accepts; later ones added a second with the direction corrected.
#define LISTENER_ID_VALID _IOR('!', 2, uint64_t)
#define LISTENER_GIVE _IOW('!', 3, struct descriptor_gift)
#define LISTENER_SET_FLAGS _IOW('!', 4, uint64_t)

// Calls from 424 on have one number on every architecture.
enum { NR_PIDFD_SEND_SIGNAL = 424, NR_PIDFD_OPEN = 434, NR_OPENAT2 = 437, NR_PIDFD_GETFD = 438 };

// struct pidfd_info, as first published
struct pidfd_facts {
  uint64_t known, cgroup;
  uint32_t ids[11];
  int32_t status;
};
enum { PIDFD_KNOWS_EXIT = 8 };
#define PIDFD_READ_FACTS _IOWR(0xff, 11, struct pidfd_facts)

// struct statx
struct file_facts {
  uint32_t known, block_size;
  uint64_t attributes;
  uint32_t links, owner, group;
  uint16_t mode, spare;
  uint64_t inode, size, blocks, known_attributes, accessed[2], born[2], changed[2], modified[2];
  uint32_t special_major, special_minor, major, minor;
  uint64_t mount, later[13];
};
enum { FACTS_BASIC = 0x7ff, FACTS_MOUNT = 0x1000, FACTS_NO_AUTOMOUNT = 0x800, FACTS_AS_CACHED = 0x4000 };
enum { PROC_MAGIC = 0x9fa0, PROC_ROOT_INODE = 1 };

struct open_request {
  uint64_t flags, mode, resolve;
};
enum { COMPARE_FILES = 0 };
enum { OPEN_ON_ONE_MOUNT = 1, OPEN_NO_SYMLINKS = 4, OPEN_IN_ROOT = 16 };
enum { RENAME_KEEP_TARGET = 1, RENAME_SWAP = 2 };
// O_EMPTYPATH
enum { OPEN_EMPTY_PATH = 1 << 26 };
// Every flag of Linux 7.2: the access mode and O_CREAT to O_TMPFILE, openat2's own, its RESOLVE_ flags, and renameat2's.
#define KNOWN_OPEN_FLAGS (0x7fffc3u | OPEN_EMPTY_PATH)
#define KNOWN_OPENAT2_FLAGS (KNOWN_OPEN_FLAGS | 1ull << 32)
#define KNOWN_RESOLVE_FLAGS 0x3full
#define KNOWN_RENAME_FLAGS 7u

static inline int open_pidfd(int pid) { return (int)syscall(NR_PIDFD_OPEN, pid, 0); }
static inline int signal_pidfd(int pidfd, int signal) {
  return (int)syscall(NR_PIDFD_SEND_SIGNAL, pidfd, signal, 0, 0);
}
static inline int listener_ioctl(int listener, unsigned request, const void *argument) {
  return (int)syscall(SYS_ioctl, listener, request, argument);
}

// Never follows a link. An empty name means the descriptor itself.
static inline int read_facts(int folder, const char *name, struct file_facts *facts) {
  int flags = AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH | FACTS_NO_AUTOMOUNT | FACTS_AS_CACHED;
  return (int)syscall(SYS_statx, folder, name, flags, FACTS_BASIC | FACTS_MOUNT, facts);
}
static inline bool same_file(const struct file_facts *a, const struct file_facts *b) {
  return a->inode == b->inode && a->major == b->major && a->minor == b->minor;
}
