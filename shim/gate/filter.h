// The watched paths and patterns as one tree of names, so that a path is compared with all of them in one pass.
#pragma once
#include "base.h"

// In order: each says at least what the one before does.
enum nearness {
  FAR,
  // A pattern may match something below it.
  ABOVE_A_PATTERN,
  // It is a watched path's parent, or a pattern's folder or a parent of that.
  ON_THE_WAY,
  // It is watched, but not all that is below it.
  WATCHED_ITSELF,
  // It is watched, or below something that is.
  WATCHED,
};

// Each has a tree of its own.
enum watch { CHANGES, READS };

// Where a path has got to in the tree. It lasts until the filter changes.
struct position {
  enum nearness nearness;
  struct buffer nodes;
};

void filter_clear(void);
// What follows a double slash is a pattern, in which `*` is any text within a name, and `**` any folders.
// The pattern `!(a|b)` is every name but those, and the folder itself.
// The text is taken apart in place, and must last until `filter_clear`.
void filter_add(enum watch watch, char *path);
bool is_filter_empty(void);

void filter_walk(enum watch watch, const char *path, struct position *position);
enum nearness nearness_of(enum watch watch, const char *path);
enum nearness nearness_in(const struct position *folder, const char *name);
