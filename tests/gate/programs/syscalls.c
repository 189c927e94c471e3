// Makes one raw system call on the folder `target`, and prints "ok" or the errno's name. With no name, lists them all.
// It is written from the kernel's headers, apart from the gate's table, so that a wrong number there shows here.
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/btrfs.h>
#include <linux/fs.h>
#include <linux/fsverity.h>
#include <linux/msdos_fs.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

static const char *wanted;

static void report(long result) {
  puts(result >= 0        ? "ok"
       : errno == EPERM   ? "EPERM"
       : errno == ENOSYS  ? "ENOSYS"
       : errno == ENOTSUP ? "ENOTSUP"
                          : strerror(errno));
  exit(0);
}

#define CASE(family, name, ...)                                                                                        \
  if (!wanted) puts(family " " name);                                                                                  \
  else if (!strcmp(wanted, name)) report(__VA_ARGS__)
#define CALL(family, name, ...) CASE(family, #name, syscall(SYS_##name, __VA_ARGS__))

static void execs(void) {
  char *argv[] = {"true", "marker", NULL};
  CALL("exec", execve, "/bin/true", argv, NULL);
  CALL("exec", execveat, open("/bin", O_PATH), "true", argv, NULL, 0);
}

static void files(void) {
  const char *old = "target/old", *new = "target/new", *attribute = "user.old";
  int at = open("target", O_PATH), fd = open(old, O_RDONLY);
  uint64_t how[3] = {O_WRONLY}, value[2] = {(uintptr_t) "v", 1};
  struct sockaddr_un local = {AF_UNIX, "target/new"};
  CALL("write", openat, at, "old", O_RDWR);
  CASE("truncate", "openat-truncating", syscall(SYS_openat, at, "old", O_RDONLY | O_TRUNC));
  CASE("create", "openat-creating", syscall(SYS_openat, at, "new", O_RDONLY | O_CREAT, 0600));
  CASE("write", "openat2", syscall(437, at, "old", how, sizeof how));
  CALL("truncate", truncate, old, 0);
  CALL("create", mkdirat, at, "new", 0700);
  CALL("create", mknodat, at, "new", S_IFIFO | 0600, 0);
  CALL("create", symlinkat, "anywhere", at, "new");
  CALL("create", bind, socket(AF_UNIX, SOCK_STREAM, 0), &local, sizeof local);
  CALL("delete", unlinkat, at, "old", 0);
  CALL("rename-from", renameat, at, "old", AT_FDCWD, "away");
  CALL("rename-onto", renameat2, AT_FDCWD, "outside", at, "new", 1);
  CASE("rename-from", "renameat2-exchanging", syscall(SYS_renameat2, AT_FDCWD, "outside", at, "old", 2));
  CALL("link", linkat, at, "old", AT_FDCWD, "away", 0);
  CALL("mode", fchmod, fd, 0600);
  CALL("mode", fchmodat, at, "old", 0600);
  CASE("mode", "fchmodat2", syscall(452, fd, "", 0600, AT_EMPTY_PATH));
  CALL("mode", fchown, fd, -1, -1);
  CALL("mode", fchownat, at, "old", -1, -1, 0);
  CALL("mode", setxattr, old, attribute, "v", 1, 0);
  CALL("mode", lsetxattr, old, attribute, "v", 1, 0);
  CALL("mode", fsetxattr, fd, attribute, "v", 1, 0);
  CASE("mode", "setxattrat", syscall(463, at, "old", 0, attribute, value, sizeof value));
  CALL("mode", removexattr, old, attribute);
  CALL("mode", lremovexattr, old, attribute);
  CALL("mode", fremovexattr, fd, attribute);
  CASE("mode", "removexattrat", syscall(466, at, "old", 0, attribute));
  CALL("times", utimensat, at, "old", NULL, 0);
  CASE("times", "utimensat-by-descriptor", syscall(SYS_utimensat, fd, NULL, NULL, 0));
  CASE("times", "utimensat-by-empty-path", syscall(SYS_utimensat, fd, "", NULL, AT_EMPTY_PATH));
  CASE("mode", "fchownat-by-empty-path", syscall(SYS_fchownat, fd, "", -1, -1, AT_EMPTY_PATH));
#ifdef SYS_open
  CALL("write", open, old, O_WRONLY | O_APPEND);
  CALL("create", creat, new, 0600);
  CALL("create", mkdir, new, 0700);
  CALL("create", mknod, new, S_IFIFO | 0600, 0);
  CALL("create", symlink, "anywhere", new);
  CALL("delete", unlink, old);
  CALL("delete", rmdir, "target/empty");
  CALL("rename-onto", rename, "outside", old);
  CALL("create", link, "outside", new);
  CALL("mode", chmod, old, 0600);
  CALL("mode", chown, old, -1, -1);
  CALL("mode", lchown, old, -1, -1);
  CALL("times", utimes, old, NULL);
  CALL("times", futimesat, at, "old", NULL);
  CASE("times", "futimesat-by-descriptor", syscall(SYS_futimesat, fd, NULL, NULL));
#endif
#ifdef SYS_utime
  CALL("times", utime, old, NULL);
#endif
#ifdef SYS_truncate64
  CALL("truncate", truncate64, old, 0, 0);
  CALL("mode", chown32, old, -1, -1);
  CALL("mode", lchown32, old, -1, -1);
  CALL("mode", fchown32, fd, -1, -1);
  CALL("times", utimensat_time64, at, "old", NULL, 0);
  CASE("times", "utimensat_time64-by-descriptor", syscall(SYS_utimensat_time64, fd, NULL, NULL, 0));
#endif
}

// Few file systems have them all, so each is only shown to be trapped, and its argument makes it fail where it is not.
static void requests(void) {
  int fd = open("target/old", O_RDONLY);
#define REQUEST(name, number) CASE("request", "ioctl-" name, syscall(SYS_ioctl, fd, number, NULL))
  REQUEST("flags", FS_IOC_SETFLAGS);
  REQUEST("version", FS_IOC_SETVERSION);
  REQUEST("ext4-version", _IOW('f', 4, long));
  REQUEST("ext4-extents", _IO('f', 9));
  REQUEST("extended", FS_IOC_FSSETXATTR);
  REQUEST("verity", FS_IOC_ENABLE_VERITY);
  REQUEST("encryption", FS_IOC_SET_ENCRYPTION_POLICY);
  REQUEST("fat", FAT_IOCTL_SET_ATTRIBUTES);
  REQUEST("subvolume", BTRFS_IOC_SUBVOL_SETFLAGS);
  CASE("request", "file_setattr", syscall(469, AT_FDCWD, "target/old", NULL, 24, 0));
  CASE("request", "ioctl-reading", syscall(SYS_ioctl, fd, FS_IOC_GETFLAGS, NULL));
}

// Each has a flag or a field that no kernel has yet, or names its file by a handle.
static void doubts(void) {
  enum { LATER = 1 << 29 };
  int at = open("target", O_PATH), fd = open("target/old", O_RDONLY);
  CASE("doubt", "openat-reading", syscall(SYS_openat, at, "old", O_RDONLY | LATER));
  CASE("doubt", "openat-empty", syscall(SYS_openat, fd, "", O_WRONLY | LATER));
  CASE("doubt", "openat2-flag", syscall(437, at, "old", (uint64_t[3]){1ull << 50}, 24));
  CASE("doubt", "openat2-resolve", syscall(437, at, "old", (uint64_t[3]){0, 0, LATER}, 24));
  CASE("doubt", "openat2-field", syscall(437, at, "old", (uint64_t[4]){0, 0, 0, 1}, 32));
  CASE("doubt", "unlinkat-empty", syscall(SYS_unlinkat, fd, "", LATER));
  CASE("doubt", "renameat2-empty", syscall(SYS_renameat2, fd, "", AT_FDCWD, "away", LATER));
  CASE("doubt", "linkat-empty", syscall(SYS_linkat, fd, "", AT_FDCWD, "away", LATER));
  CASE("doubt", "fchownat-above", syscall(SYS_fchownat, AT_FDCWD, ".", -1, -1, LATER));
  CALL("doubt", open_by_handle_at, fd, NULL, O_WRONLY);
}

static void connections(int port) {
  struct sockaddr_in to = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
  struct iovec byte = {"x", 1};
  struct mmsghdr message = {{.msg_name = &to, .msg_namelen = sizeof to, .msg_iov = &byte, .msg_iovlen = 1}, 0};
  int tcp = socket(AF_INET, SOCK_STREAM, 0);
  CALL("connect", connect, tcp, &to, sizeof to);
  CALL("connect", sendto, socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, &to, sizeof to);
  CALL("connect", sendmsg, tcp, &message, MSG_FASTOPEN);
  CALL("connect", sendmmsg, tcp, &message, 1, MSG_FASTOPEN);
#ifdef SYS_socketcall
  CALL("connect", socketcall, 3, (long[]){tcp, (long)&to, sizeof to});
#endif
}

static void signals(int pid) {
  siginfo_t queued = {.si_code = SI_QUEUE};
  char folder[32];
  sprintf(folder, "/proc/%d", pid);
  CALL("signal", kill, pid, SIGUSR1);
  CALL("signal", tkill, pid, SIGUSR1);
  CALL("signal", tgkill, pid, pid, SIGUSR1);
  CALL("signal", rt_sigqueueinfo, pid, SIGUSR1, &queued);
  CALL("signal", rt_tgsigqueueinfo, pid, pid, SIGUSR1, &queued);
  CALL("signal", pidfd_send_signal, syscall(SYS_pidfd_open, pid, 0), SIGUSR1, NULL, 0);
  CASE("signal", "pidfd_send_signal-by-folder",
       syscall(SYS_pidfd_send_signal, open(folder, O_RDONLY), SIGUSR1, NULL, 0));
  CALL("signal", ptrace, PTRACE_SEIZE, pid, 0, 0);
}

// syscalls NAME [PORT or PID]
int main(int argc, char **argv) {
  wanted = argv[1];
  int number = argc > 2 ? atoi(argv[2]) : getpid();
  execs();
  files();
  requests();
  doubts();
  connections(number);
  signals(number);
  CALL("filter", io_uring_setup, 1, (char[120]){0});
  CASE("filter", "prctl", prctl(PR_SET_DUMPABLE, 0) || prctl(PR_GET_DUMPABLE) != 1 ? -1 : 0);
  return wanted != NULL;
}
