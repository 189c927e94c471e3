#include "memory.h"
#include "policy.h"
#include "questions.h"
#include <arpa/inet.h>
#include <sys/un.h>

union address {
  struct sockaddr_in four;
  struct sockaddr_in6 six;
  struct sockaddr_un local;
};

// While one of these runs, the daemon is asked about every connection.
static struct buffer watched;

void watch_connections(const struct call *call) {
  struct process process;
  if (read_process(process_of_thread(call->thread), &process)) buffer_add(&watched, &process, sizeof process);
}

static void forget_ended(void) {
  for (size_t i = ITEM_COUNT(struct process, watched); i-- > 0;) {
    struct process *kept = &ITEMS(struct process, watched)[i], now;
    if (!read_process(kept->pid, &now) || now.start != kept->start || is_dead(&now))
      buffer_cut(&watched, i * sizeof now, sizeof now);
  }
}

static int read_address(const struct call *call, union address *address) {
  uint64_t pointer = argument(call, call->trap->address);
  uint32_t length = (uint32_t)argument(call, call->trap->address + 1);
  if (call->trap->kind != TRAP_CONNECT) {
    // A msghdr begins with the address and its length; socketcall's arguments have the socket before them.
    uint64_t pair = pointer + (call->trap->kind == TRAP_SOCKETCALL ? pointer_size() : 0);
    int error = read_pointer(pair, &pointer);
    if (error || (error = read_memory(pair + pointer_size(), &length, sizeof length))) return error;
  }
  return pointer ? read_memory(pointer, address, length < sizeof *address ? length : sizeof *address) : 0;
}

// As the kernel routes it: a mapped address is IPv4, and the unspecified one is this machine.
static void spell_address(const union address *address, char text[INET6_ADDRSTRLEN]) {
  const struct in6_addr *six = &address->six.sin6_addr;
  if (address->four.sin_family == AF_INET) inet_ntop(AF_INET, &address->four.sin_addr, text, INET6_ADDRSTRLEN);
  else if (IN6_IS_ADDR_V4MAPPED(six)) inet_ntop(AF_INET, six->s6_addr + 12, text, INET6_ADDRSTRLEN);
  else inet_ntop(AF_INET6, six, text, INET6_ADDRSTRLEN);
  if (!strcmp(text, "0.0.0.0")) strcpy(text, "127.0.0.1");
  if (!strcmp(text, "::")) strcpy(text, "::1");
}

void judge_connect(const struct call *call) {
  union address address = {.local = {0}};
  forget_ended();
  int error = watched.length || policy.any_port || policy.ports.length ? read_address(call, &address) : 0;
  int family = address.four.sin_family;
  bool is_internet = family == AF_INET || family == AF_INET6;
  int port = is_internet ? ntohs(address.four.sin_port) : 0;
  bool must_ask = watched.length ? is_internet || family == AF_UNIX : is_internet && policy_watches_port(port);
  if (error) answer_undecoded(call, error, true);
  else if (!must_ask) let_run(call);
  else {
    const char *path = address.local.sun_path;
    char text[sizeof address.local.sun_path + 2];
    // An abstract name starts with a NUL, and a path need not end with one.
    if (is_internet) spell_address(&address, text);
    else snprintf(text, sizeof text, "%c%.*s", *path ? *path : '@', (int)sizeof address.local.sun_path - 1, path + 1);
    struct buffer *frame = begin_question(is_internet ? "connect" : "socket", call);
    frame_text(frame, text);
    frame_number(frame, port);
    EACH(struct process, process, watched) frame_number(frame, process->pid);
    ask(call, NULL);
  }
}
