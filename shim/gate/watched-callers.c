#include "watched-callers.h"

struct buffer watched_callers;

void watch_connections(const struct call *call) {
  struct process process;
  if (read_process(process_of_thread(call->thread), &process)) buffer_add(&watched_callers, &process, sizeof process);
}

void forget_ended_callers(void) {
  for (size_t i = ITEM_COUNT(struct process, watched_callers); i-- > 0;) {
    struct process *kept = &ITEMS(struct process, watched_callers)[i];
    if (is_gone(kept)) REMOVE(kept, watched_callers);
  }
}
