#include "sockets.h"
#include "memory.h"
#include "streams.h"
#include <inttypes.h>
#include <netinet/tcp.h>
#include <sys/xattr.h>

enum { LONGEST_CONNECT_US = 2000, NEXT_TRY_MS = 2, RELAY_PATIENCE_MS = 10000, TICKET_BYTES = 32, STATE_CLOSED = 7 };

struct redirection {
  struct call call;
  // `result` is what the caller's `connect` is to give: 0, or EINPROGRESS.
  int fd, result;
  int64_t deadline;
  char ticket[TICKET_BYTES];
};
static struct buffer connecting;

int read_address(const struct call *call, union address *address) {
  uint64_t pointer = argument(call, call->trap->address);
  uint32_t length = (uint32_t)argument(call, call->trap->address + 1);
  if (call->trap->kind != TRAP_CONNECT && call->trap->kind != TRAP_BIND) {
    // A msghdr begins with the address and its length; socketcall's arguments have the socket before them.
    uint64_t pair = pointer + (call->trap->kind == TRAP_SOCKETCALL ? pointer_size() : 0);
    int error = read_pointer(pair, &pointer);
    if (error || (error = read_memory(pair + pointer_size(), &length, sizeof length))) return error;
  }
  return pointer ? read_memory(pointer, address, length < sizeof *address ? length : sizeof *address) : 0;
}

void spell_address(const union address *address, char text[ADDRESS_BYTES]) {
  if (address->local.sun_family == AF_UNIX) {
    const char *path = address->local.sun_path;
    // An abstract name starts with a NUL, and a path need not end with one.
    snprintf(text, ADDRESS_BYTES, "%c%.*s", *path ? *path : '@', (int)sizeof address->local.sun_path - 1, path + 1);
    return;
  }
  const struct in6_addr *six = &address->six.sin6_addr;
  if (address->four.sin_family == AF_INET) inet_ntop(AF_INET, &address->four.sin_addr, text, INET6_ADDRSTRLEN);
  else if (IN6_IS_ADDR_V4MAPPED(six)) inet_ntop(AF_INET, six->s6_addr + 12, text, INET6_ADDRSTRLEN);
  else inet_ntop(AF_INET6, six, text, INET6_ADDRSTRLEN);
  if (!strcmp(text, "0.0.0.0")) strcpy(text, "127.0.0.1");
  if (!strcmp(text, "::")) strcpy(text, "::1");
}

static int option_of(int fd, int name) {
  int value;
  return getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){sizeof value}) == 0 ? value : -1;
}

int socket_argument(const struct call *call) {
  int fd = (int)argument(call, 1);
  if (call->trap->kind != TRAP_SOCKETCALL) return fd;
  memory_select(call->thread, true);
  return read_memory(argument(call, 2), &fd, sizeof fd) ? -1 : fd;
}

// The kernel names a socket's protocol even to one who may not take the socket.
static bool may_be_stream(int pid, int fd) {
  const char *path = SHORT_TEXT("/proc/%d/fd/%d", pid, fd);
  char name[32] = "";
  if (getxattr(path, "system.sockprotoname", name, sizeof name - 1) < 0) return errno == EACCES || errno == EPERM;
  return strstr(name, "TCP") || !strncmp(name, "UNIX", 4);
}

static bool shares_network(int thread) {
  char ours[PATH_MAX], theirs[PATH_MAX];
  // A kernel without network namespaces has no such link.
  if (!proc_link(ours, "self/ns/net")) return true;
  return proc_link(theirs, SHORT_TEXT("%d/ns/net", thread)) && !strcmp(ours, theirs);
}

// Some clients call `connect` again to learn how the first call has ended.
static bool is_under_way(int fd) {
  uint8_t state;
  return getsockopt(fd, IPPROTO_TCP, TCP_INFO, &state, &(socklen_t){sizeof state}) == 0 && state != STATE_CLOSED;
}

const char *opening_of(const struct call *call, int fd, int family) {
  bool is_send = call->trap->kind == TRAP_SEND_MESSAGE || call->trap->test == IF_NOT_NULL;
  if (is_send && family == AF_UNIX) return NULL;
  if (call->trap->test == IF_NOT_NULL && !(argument(call, 4) & MSG_FASTOPEN)) return NULL;
  int shared = share_descriptor(call->thread, fd);
  if (shared < 0) return may_be_stream(call->thread, fd) ? "out-of-reach" : NULL;
  bool opens = option_of(shared, SO_TYPE) == SOCK_STREAM && !is_under_way(shared);
  close(shared);
  if (!opens) return NULL;
  if (family != AF_UNIX && !shares_network(call->thread)) return "other-network";
  return is_send ? "fast-open" : "stream";
}

// Returns its length, or 0 if a socket of this family cannot reach it.
static socklen_t read_target(int family, const char *text, int port, union address *target) {
  target->four.sin_family = (sa_family_t)family;
  if (family == AF_UNIX) {
    size_t length = strlen(text);
    if (length >= sizeof target->local.sun_path) return 0;
    memcpy(target->local.sun_path, text, length);
    return sizeof target->local;
  }
  target->four.sin_port = htons((uint16_t)port);
  if (family == AF_INET) return inet_pton(AF_INET, text, &target->four.sin_addr) == 1 ? sizeof target->four : 0;
  const char *mapped = SHORT_TEXT("%s%s", strchr(text, ':') ? "" : "::ffff:", text);
  return inet_pton(AF_INET6, mapped, &target->six.sin6_addr) == 1 ? sizeof target->six : 0;
}

// O_NONBLOCK would change the socket for its owner too, so a timer cuts a wait short instead.
static int connect_briefly(int fd, const union address *target, socklen_t length) {
  start_timer(LONGEST_CONNECT_US);
  heed_timer(true);
  int error = connect(fd, (const struct sockaddr *)target, length) == 0 ? 0 : errno;
  heed_timer(false);
  stop_timer();
  return error;
}

// Returns whether the call has been answered. The caller waits until then, so the ticket comes before any byte of its own.
static bool hand_in_ticket(const struct redirection *each, int64_t now) {
  int error = send(each->fd, each->ticket, TICKET_BYTES, MSG_DONTWAIT | MSG_NOSIGNAL) == TICKET_BYTES ? 0 : errno;
  bool is_connecting = error == EAGAIN || error == EINPROGRESS;
  if (is_connecting && now < each->deadline) return false;
  if (is_connecting) shutdown(each->fd, SHUT_RDWR);
  answer(&each->call, is_connecting ? ETIMEDOUT : error ? error : each->result);
  close(each->fd);
  return true;
}

void redirect(const struct call *call, const char *address, int port, const char *ticket) {
  union address target = {.local = {0}};
  int fd = share_descriptor(call->thread, socket_argument(call));
  int family = option_of(fd, SO_DOMAIN);
  socklen_t length = read_target(family, address, port, &target);
  // The descriptor of a caller that has gone may be another process's.
  int error = fd < 0 || !is_waiting(call) ? EBADF : length && strlen(ticket) == TICKET_BYTES ? 0 : EINVAL;
  if (!error && family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&target.six.sin6_addr))
    setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
  if (!error) error = connect_briefly(fd, &target, length);
  // TCP goes on connecting after an interruption. A Unix socket whose listener is full does not.
  if (error == EINTR) error = family == AF_UNIX ? EAGAIN : 0;
  if (error && error != EINPROGRESS) {
    answer(call, error);
    release_fd(fd);
    return;
  }
  struct redirection one = {.call = *call, .fd = fd, .result = error, .deadline = now_ms() + RELAY_PATIENCE_MS};
  memcpy(one.ticket, ticket, TICKET_BYTES);
  if (!hand_in_ticket(&one, now_ms())) buffer_add(&connecting, &one, sizeof one);
}

int64_t finish_redirections(int64_t now) {
  for (size_t i = ITEM_COUNT(struct redirection, connecting); i-- > 0;)
    if (hand_in_ticket(&ITEMS(struct redirection, connecting)[i], now))
      buffer_cut(&connecting, i * sizeof(struct redirection), sizeof(struct redirection));
  return connecting.length ? now + NEXT_TRY_MS : NEVER;
}

// Unlike getpeername, SO_PEERNAME also tells of a connection that is still being made.
static bool read_peer(int fd, char text[ADDRESS_BYTES], int *port) {
  union address peer = {.local = {0}};
  int family = option_of(fd, SO_DOMAIN);
  socklen_t length = family == AF_INET ? sizeof peer.four : family == AF_INET6 ? sizeof peer.six : sizeof peer.local;
  if (option_of(fd, SO_TYPE) != SOCK_STREAM) return false;
  if (family == AF_UNIX) {
    if (getpeername(fd, (struct sockaddr *)&peer, &length) < 0 || length <= sizeof(sa_family_t)) return false;
  } else if (family != AF_INET && family != AF_INET6) return false;
  else if (getsockopt(fd, SOL_SOCKET, SO_PEERNAME, &peer, &length) < 0) return false;
  spell_address(&peer, text);
  *port = family == AF_UNIX ? 0 : ntohs(peer.four.sin_port);
  return true;
}

static void frame_peer(struct buffer *frame, int pid, int their_fd) {
  struct stream stream = stream_of(pid, their_fd);
  if (!S_ISSOCK(stream.mode)) return;
  char address[ADDRESS_BYTES] = "";
  int port = 0, fd = share_descriptor(pid, their_fd);
  bool is_listed = fd < 0 ? errno != EBADF && errno != ESRCH : read_peer(fd, address, &port);
  release_fd(fd);
  if (!is_listed) return;
  FRAME_ADD(frame, SHORT_TEXT("%d:%d:%" PRIu64, pid, their_fd, stream.inode), address, NUMBER(port));
}

void frame_peers(struct buffer *frame, struct fields pids) {
  for (const char *field; (field = next_field(&pids));) {
    int pid = (int)parse_number(field);
    EACH_NUMBERED(fd, SHORT_TEXT("%d/fd", pid)) frame_peer(frame, pid, fd.number);
  }
}

void cut_listed(struct fields fields) {
  for (const char *field; (field = next_field(&fields));) {
    int pid, their_fd;
    uint64_t inode;
    struct stat facts;
    if (sscanf(field, "%d:%d:%" SCNu64, &pid, &their_fd, &inode) != 3) continue;
    int fd = share_descriptor(pid, their_fd);
    if (fd >= 0 && fstat(fd, &facts) == 0 && facts.st_ino == inode) shutdown(fd, SHUT_RDWR);
    release_fd(fd);
  }
}
