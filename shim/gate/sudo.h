// `run --sudo`. A filter that leaves sudo its privileges needs root to install, so each sudo command gets a second
// gate. docs/gate-protocol.md follows one command from end to end.
#pragma once
#include "calls.h"

// In the instance's gate, which turns an exec of sudo into an exec of the relay: sudo-relay.c.
void offer_sudo(const char *home, const char *instance);
bool is_sudo_offered(void);
// Answers the exec.
void redirect_to_relay(const struct call *call);
// Whether this is the exec that `redirect_to_relay` caused, which has been judged already.
bool is_relay_exec(const struct call *call, const struct file_facts *file);

// In the relay, which stays in the caller's place until the command has ended.
bool was_started_as_relay(void);
int relay(void);

// In the second gate, which sudo has started as root: sudo-caller.c.
// Takes what the relay `PID:START` has, and returns the arguments for the real sudo. Exits when it cannot.
char **adopt_caller(const char *relay_id, char *sudo);
// In the child, under the filter. False with errno.
bool become_caller(void);
// Once the child has them, so that the other ends of its streams see it close them.
void release_caller(void);
