// The system calls that the gate sees, and where each keeps its arguments.
#pragma once
#include "base.h"

enum trap_kind {
  TRAP_EXEC,
  // Files, which `--no-effects` leaves out.
  TRAP_OPEN,
  TRAP_OPEN_HOW,
  TRAP_OPEN_HANDLE,
  TRAP_CREAT,
  TRAP_TRUNCATE,
  TRAP_MAKE,
  TRAP_SYMLINK,
  TRAP_BIND,
  TRAP_DELETE,
  TRAP_RENAME,
  TRAP_LINK,
  TRAP_MODE,
  TRAP_TIMES,
  TRAP_LINK_MODE,
  TRAP_CONNECT,
  TRAP_SEND_MESSAGE,
  TRAP_SOCKETCALL,
  TRAP_KILL,
  TRAP_SIGNAL,
  TRAP_SIGNAL_PIDFD,
  TRAP_PTRACE,
  // The filter answers these itself.
  TRAP_PRETEND,
  TRAP_ABSENT,
};

// When the filter traps, going by the argument `tested`.
enum trap_test {
  ALWAYS,
  // For writing, or also for reading where reads are trapped.
  IF_OPENING,
  IF_NOT_NULL,
  IF_FAST_OPEN,
  IF_HARMFUL,
  IF_CHANGING_FILE,
  IF_ATTACHING,
  IF_UNDUMPABLE,
  IF_CONNECTING
};

// Arguments are counted from 1, so that 0 means that the call has none.
struct trap {
  int16_t x64, i386, arm64, arm32;
  enum trap_kind kind;
  uint8_t folder, path, second_folder, second_path, flags, argv, address, target;
  enum trap_test test;
  uint8_t tested;
};

static inline bool is_file_trap(enum trap_kind kind) { return kind >= TRAP_OPEN && kind <= TRAP_LINK_MODE; }
const struct trap *find_trap(const struct syscall_data *call);

struct listener {
  int fd;
  // Whether only a fatal signal interrupts a call that the gate has received (Linux 5.19).
  bool is_patient;
  // Whether the filter needed no_new_privs.
  bool drops_privileges;
};
// Filters the calling process for good. The descriptor is -1, with errno, when the kernel refuses.
struct listener install_filter(bool with_files, bool with_reads);
