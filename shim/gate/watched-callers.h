// The processes that have the daemon asked about every connection, for as long as one of them lives.
#pragma once
#include "calls.h"

// Of `struct process`.
extern struct buffer watched_callers;

void watch_connections(const struct call *call);
void forget_ended_callers(void);
