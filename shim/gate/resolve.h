// Finds the file that the kernel would reach for another process: from its root, its folders and its /proc/self.
#pragma once
#include "base.h"

enum {
  // Follow a link in the last place. A trailing slash does so too, except with AS_ENTRY.
  FOLLOW = 1,
  // The call acts on the folder's entry, as unlink, rename and mkdir do.
  AS_ENTRY = 2,
  // An empty path means the descriptor itself.
  EMPTY_IS_FOLDER = 4,
  // The descriptor is the root, as with RESOLVE_IN_ROOT.
  FOLDER_IS_ROOT = 8,
};

struct place {
  // The folder that has `leaf`, or the file itself when `leaf` is empty.
  int fd;
  // Some file systems take names beyond NAME_MAX.
  char leaf[PATH_MAX];
  bool exists;
  // The file's, or its folder's when it does not exist.
  struct file_facts facts;
};

// Returns 0, and then the caller closes `place->fd`; or the kernel's errno; or EPERM when the process is closed to us.
int resolve(int thread, int folder, const char *path, unsigned how, struct place *place);
