// The connection to the daemon. Nothing here blocks, and a lost connection is made again.
#pragma once
#include "frames.h"
#include <poll.h>

// In whole seconds, for the alarm of a hook.
extern const volatile struct deadline daemon_patience;
#define DAEMON_PATIENCE_MS daemon_patience.ms

struct link_events {
  // Must begin with `link_greet`.
  void (*connected)(void);
  void (*received)(const char *type, struct fields fields);
};

// A connected socket, or -1.
int connect_in(int folder, const char *name, int socket_flags);
// The folder's path may have any length.
int connect_to_daemon(const char *home, int socket_flags);

void link_start(const char *home, struct link_events events);
void link_greet(const struct buffer *hello);
// 0 while there is no connection.
int link_daemon_pid(void);
// Questions and answers, which belong to one connection. Without one they are dropped.
void link_send(const struct buffer *frame);
// News, which may wait a moment for company, and waits for the next connection when there is none.
void link_report(const struct buffer *frame);
void link_flush(int patience_ms);
// Tells the shim, but not too often.
void link_complain(void);

struct pollfd link_poll(void);
void link_serve(short events);
// Does what is due, and returns when more will be.
int64_t link_tick(int64_t now);
