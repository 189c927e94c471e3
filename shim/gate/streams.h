// Writes to descriptors that belong to others, and so may be full, closed or stopped.
#pragma once
#include "base.h"

enum screen_rule { ANY_SCREEN, SPARE_FULL_SCREEN };

// What a descriptor leads to. The mode is 0 for one that is closed, or closed to the gate.
struct stream {
  uint64_t inode;
  uint32_t major, minor;
  uint16_t mode;
};
struct stream stream_of(int pid, int fd);
static inline bool is_same_stream(struct stream a, struct stream b) {
  return a.mode && b.mode && a.inode == b.inode && a.major == b.major && a.minor == b.minor;
}

// A descriptor of the gate's own for what a thread has open, or -1.
int share_descriptor(int thread, int their_fd);
// Gives up at once when there is no room, and within a moment when the room runs out.
bool write_briefly(int fd, const char *bytes, size_t length);
// Writes to a thread's descriptor. False when the line did not arrive whole, and for /dev/null, a disk or a network.
bool write_line(int thread, int their_fd, const char *message, enum screen_rule rule);
