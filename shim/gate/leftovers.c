#include "leftovers.h"
#include "build-daemons.h"
#include "streams.h"
#include <poll.h>

static DEADLINE(idle_patience, 5000);
enum { WORKING_MS = 30000, DRAINING_MS = 600000 };
// Busy is a fifth of a processor, which a server that only keeps its timers stays well below. On a loaded machine
// nothing gets that much, so wanting a processor at two looks in a row counts too.
enum { MS_PER_TICK = 10, BUSY_SHARE = 5 };

static struct stream own_input;

void note_own_input(void) { own_input = stream_of(getpid(), STDIN_FILENO); }

// Its input is a pipe whose writers have all gone, as that of a `tee` or a compressor behind the agent is.
static bool is_draining(int pid) {
  struct stream input = stream_of(pid, STDIN_FILENO);
  if (!S_ISFIFO(input.mode) || is_same_stream(input, own_input)) return false;
  struct pollfd pipe = {proc_open(O_RDONLY | O_NONBLOCK, SHORT_TEXT("%d/fd/0", pid)), 0, 0};
  bool has_no_writer = poll(&pipe, 1, 0) == 1 && pipe.revents & POLLHUP;
  release_fd(pipe.fd);
  return has_no_writer;
}

int64_t leftover_patience_ms(bool is_hurried) {
  static int64_t looked_at, last_ticks, moved_at, busy_at;
  static bool was_runnable;
  struct census census = {0};
  int64_t now = now_ms(), ticks = 0;
  bool drains = false, is_runnable = false;
  take_census(&census);
  EACH(struct resident, resident, census.residents) {
    if (!is_live_member(resident)) continue;
    ticks += resident->process.ticks;
    is_runnable = is_runnable || resident->process.state == 'R';
    drains = drains || is_draining(resident->process.pid);
  }
  bool has_no_work = has_only_daemons(&census);
  buffer_free(&census.residents);
  if (has_no_work) return 0;
  if (ticks != last_ticks) moved_at = now;
  if (looked_at && (ticks - last_ticks) * MS_PER_TICK * BUSY_SHARE >= now - looked_at) busy_at = now;
  if (is_runnable && was_runnable) busy_at = now;
  looked_at = now, last_ticks = ticks, was_runnable = is_runnable;
  if (is_hurried) return drains ? idle_patience.ms : 0;
  if (drains) return moved_at && now - moved_at < WORKING_MS ? DRAINING_MS : WORKING_MS;
  return busy_at && now - busy_at < idle_patience.ms / 2 ? WORKING_MS : idle_patience.ms;
}
