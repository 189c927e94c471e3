// Carries a host's hook call to the daemon. Hosts run the tool when a hook crashes or hangs, so every failure is
// exit 2.
#include "commands.h"
#include "eject.h"
#include "link.h"
#include <sys/socket.h>

enum { RETRY_US = 20000 };

static bool write_all(int fd, const char *bytes, size_t length) {
  for (ssize_t written; length; bytes += written, length -= (size_t)written)
    if ((written = write(fd, bytes, length)) < 0) return false;
  return true;
}

static void say(const char *text) { write_all(STDERR_FILENO, text, strlen(text)); }

static _Noreturn void block(const char *cause) {
  say("agency-hold: refused: this call could not be checked against the holds, because ");
  say(cause);
  say(". Try again; if it goes on, ask a person to run `agency-hold doctor`.\n");
  _exit(EXIT_HOOK_BLOCKS);
}

static const char *volatile awaited;

static void give_up(int signal) { block(signal == SIGALRM ? awaited : "the hook was interrupted"); }

static void await(const char *complaint) {
  awaited = complaint;
  alarm(DAEMON_PATIENCE_MS / 1000);
}

static bool read_all(int fd, struct buffer *into) {
  ssize_t got;
  // A host may leave its end non-blocking.
  while ((got = buffer_read(into, fd)) > 0 ||
         (got < 0 && errno == EAGAIN && poll(&(struct pollfd){fd, POLLIN, 0}, 1, -1) > 0))
    continue;
  return got == 0;
}

static bool exchange(const char *home, const struct buffer *request, struct buffer *reply) {
  await("the daemon did not answer within 5 s");
  int daemon;
  // The shim starts a daemon that has died again.
  while ((daemon = connect_to_daemon(home, 0)) < 0) {
    if (errno != ENOENT && errno != ECONNREFUSED) block("the daemon's socket may not be opened from here");
    nap(RETRY_US);
  }
  // A daemon that refuses early has still left its reason.
  write_all(daemon, request->bytes, request->length);
  shutdown(daemon, SHUT_WR);
  bool is_whole = read_all(daemon, reply);
  close(daemon);
  return is_whole;
}

int hook(char **arguments) {
  pid_t parent = getppid();
  static const int FATAL[] = {SIGALRM, SIGTERM, SIGINT, SIGHUP, SIGABRT};
  for (size_t i = 0; i < COUNT(FATAL); i++) signal(FATAL[i], give_up);
  signal(SIGPIPE, SIG_IGN);
  sigprocmask(SIG_SETMASK, &NO_SIGNALS, NULL);
  size_t count = 0;
  while (arguments[count]) count++;
  if (count != 5 || strcmp(arguments[0], "--home") || strcmp(arguments[2], "--instance"))
    block("the hook's command line is wrong");

  static struct buffer request, reply;
  const char *const greeting[] = {"hook 1 ", arguments[3], " ", arguments[4], "\n"};
  for (size_t i = 0; i < COUNT(greeting); i++) buffer_add(&request, greeting[i], strlen(greeting[i]));
  await("the host did not send it within 5 s");
  if (!read_all(STDIN_FILENO, &request)) block("the host's message could not be read");

  bool is_whole;
  // A call that waits for a person is sent again and again.
  while ((is_whole = exchange(arguments[1], &request, &reply)) && *reply.bytes == '?') {
    if (getppid() != parent) block("the host gave it up while it waited for a person");
    buffer_free(&reply);
  }
  bool is_allowed = is_whole && *reply.bytes == '0';
  if (!is_allowed && *reply.bytes != '2') block("the daemon gave no verdict");
  bool was_passed_on = write_all(is_allowed ? STDOUT_FILENO : STDERR_FILENO, reply.bytes + 1, reply.length - 1);
  return is_allowed && was_passed_on ? 0 : EXIT_HOOK_BLOCKS;
}
