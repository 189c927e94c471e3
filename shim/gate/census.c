#include "census.h"

enum { UNKNOWN = -2 };

static int by_pid(const void *a, const void *b) {
  return ((const struct resident *)a)->process.pid - ((const struct resident *)b)->process.pid;
}

struct resident *find_resident(const struct census *census, int pid) {
  struct resident key = {.process.pid = pid};
  size_t count = ITEM_COUNT(struct resident, census->residents);
  return count ? bsearch(&key, census->residents.bytes, count, sizeof key, by_pid) : NULL;
}

static int depth_of(const struct census *census, struct resident *resident, int gate) {
  if (resident->depth != UNKNOWN) return resident->depth;
  // Set first, since pids that were reused as they were read could form a loop.
  resident->depth = UNTRACED;
  int parents_pid = resident->process.parent;
  if (parents_pid == gate || parents_pid == 0) return resident->depth = parents_pid ? 1 : STRANGER;
  struct resident *parent = find_resident(census, parents_pid);
  if (!parent || parent->process.start > resident->process.start) return UNTRACED;
  int above = depth_of(census, parent, gate);
  return resident->depth = above > 0 ? above + 1 : above;
}

void take_census(struct census *census) {
  struct census next = {0};
  // /proc lists its processes in order of pid.
  EACH_NUMBERED(entry, ".") {
    const struct resident *known = find_resident(census, entry.number);
    struct resident resident = {.proc_inode = entry.inode, .depth = UNKNOWN};
    if (known && known->proc_inode == entry.inode && (known->depth == STRANGER || known->is_final))
      resident = *known;
    else if (!read_process(entry.number, &resident.process)) continue;
    resident.is_new = !known || known->depth == UNTRACED || known->process.start != resident.process.start;
    buffer_add(&next.residents, &resident, sizeof resident);
  }
  int gate = getpid();
  EACH(struct resident, resident, next.residents) {
    if (depth_of(&next, resident, gate) > next.deepest) next.deepest = resident->depth;
  }
  buffer_free(&census->residents);
  *census = next;
}
