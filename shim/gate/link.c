#include "link.h"
#include "control.h"
#include <sys/socket.h>
#include <sys/un.h>

enum {
  REPORT_DELAY_MS = 100,
  RECONNECT_MS = 20,
  COMPLAINT_GAP_MS = 2000,
  BATCH_BYTES = 1 << 16,
  MOST_KEPT_BYTES = 32 << 20
};

DEADLINE(daemon_patience, 5000);

static const char *daemon_home;
static struct link_events on;
static int fd = -1, daemon_pid;
static struct buffer incoming, outgoing, reports;
static size_t sent;
static int64_t reports_due = NEVER, reconnect_due, next_complaint;

int connect_in(int folder, const char *name, int socket_flags) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", folder, name);
  int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | socket_flags, 0);
  if (connection < 0 || connect(connection, (struct sockaddr *)&address, sizeof address) == 0) return connection;
  release_fd(connection);
  return -1;
}

int connect_to_daemon(const char *home, int socket_flags) {
  int folder = open(home, O_PATH | O_DIRECTORY | O_CLOEXEC);
  int connection = folder < 0 ? -1 : connect_in(folder, "daemon.sock", socket_flags);
  release_fd(folder);
  return connection;
}

void link_start(const char *home, struct link_events events) {
  daemon_home = home;
  on = events;
}

int link_daemon_pid(void) { return daemon_pid; }

void link_complain(void) {
  if (now_ms() < next_complaint) return;
  next_complaint = now_ms() + COMPLAINT_GAP_MS;
  tell_shim("lost");
}

static void disconnect(void) {
  close(fd);
  fd = -1;
  daemon_pid = 0;
  incoming.length = outgoing.length = sent = 0;
  reconnect_due = now_ms() + RECONNECT_MS;
  link_complain();
}

static void write_some(void) {
  ssize_t taken = send(fd, outgoing.bytes + sent, outgoing.length - sent, MSG_NOSIGNAL);
  // A broken connection is noticed where it is read, after the last frames that it brought.
  if (taken < 0 && errno == EAGAIN) return;
  sent = taken < 0 ? outgoing.length : sent + (size_t)taken;
  if (sent < outgoing.length / 2) return;
  buffer_cut(&outgoing, 0, sent);
  sent = 0;
}

static void queue_reports(void) {
  buffer_add(&outgoing, reports.bytes, reports.length);
  reports.length = 0;
  reports_due = NEVER;
}

void link_send(const struct buffer *frame) {
  if (fd < 0) return;
  queue_reports();
  frame_append(&outgoing, frame);
  write_some();
  // Only a daemon that reads nothing lets this much pile up.
  if (outgoing.length - sent > 2 * MOST_KEPT_BYTES) shutdown(fd, SHUT_RDWR);
}

void link_report(const struct buffer *frame) {
  if (reports.length + outgoing.length - sent > MOST_KEPT_BYTES) {
    link_complain();
    return;
  }
  frame_append(&reports, frame);
  reports_due = reports.length > BATCH_BYTES ? 0 : earlier(reports_due, now_ms() + REPORT_DELAY_MS);
}

void link_flush(int patience_ms) {
  if (fd < 0) return;
  queue_reports();
  for (int64_t deadline = now_ms() + patience_ms; outgoing.length && now_ms() < deadline;) {
    poll(&(struct pollfd){fd, POLLOUT, 0}, 1, RECONNECT_MS);
    write_some();
  }
}

static void reconnect(int64_t now) {
  reconnect_due = now + RECONNECT_MS;
  fd = connect_to_daemon(daemon_home, SOCK_NONBLOCK);
  if (fd < 0) {
    link_complain();
    return;
  }
  struct ucred peer = {0};
  getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
  daemon_pid = peer.pid;
  buffer_add(&outgoing, "gate 1\n", 7);
  on.connected();
}

void link_greet(const struct buffer *hello) {
  frame_append(&outgoing, hello);
  write_some();
}

struct pollfd link_poll(void) {
  return (struct pollfd){fd, outgoing.length ? POLLIN | POLLOUT : POLLIN, 0};
}

void link_serve(short events) {
  if (events & POLLOUT) write_some();
  if (!(events & ~POLLOUT)) return;
  ssize_t got = buffer_read(&incoming, fd), size;
  if (got < 0 && errno == EAGAIN) return;
  size_t used = 0;
  for (struct fields fields; (size = frame_decode(incoming.bytes + used, incoming.length - used, &fields)) > 0;
       used += (size_t)size) {
    const char *type = next_field(&fields);
    next_complaint = 0;
    on.received(type, fields);
  }
  buffer_cut(&incoming, 0, used);
  if (got <= 0 || size == FRAME_MALFORMED) disconnect();
}

int64_t link_tick(int64_t now) {
  if (fd < 0 && now >= reconnect_due) reconnect(now);
  if (fd < 0) return reconnect_due;
  if (now >= reports_due) {
    queue_reports();
    write_some();
  }
  return reports_due;
}
