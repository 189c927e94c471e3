#include "watched-callers.h"

struct buffer watched_callers;

void watch_connections(const struct call *call) {
  struct process process;
  if (read_process(process_of_thread(call->thread), &process)) buffer_add(&watched_callers, &process, sizeof process);
}

void forget_ended_callers(void) {
  for (size_t i = ITEM_COUNT(struct process, watched_callers); i-- > 0;) {
    struct process *kept = &ITEMS(struct process, watched_callers)[i], now;
    if (!read_process(kept->pid, &now) || now.start != kept->start || is_dead(&now))
      buffer_cut(&watched_callers, i * sizeof now, sizeof now);
  }
}
