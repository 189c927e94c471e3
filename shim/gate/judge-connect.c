#include "memory.h"
#include "policy.h"
#include "questions.h"
#include <arpa/inet.h>

union address {
  struct sockaddr_in four;
  struct sockaddr_in6 six;
};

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
  union address address = {.six = {0}};
  int error = policy.any_port || policy.ports.length ? read_address(call, &address) : 0;
  int family = address.four.sin_family, port = ntohs(address.four.sin_port);
  if (error) answer_undecoded(call, error, true);
  else if ((family != AF_INET && family != AF_INET6) || !policy_watches_port(port)) let_run(call);
  else {
    char text[INET6_ADDRSTRLEN];
    spell_address(&address, text);
    struct buffer *frame = begin_question("connect", call);
    frame_text(frame, text);
    frame_number(frame, port);
    ask(call, NULL);
  }
}
