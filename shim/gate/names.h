// Names a resolved file as the gate's own mount namespace does.
#pragma once
#include "resolve.h"
#include <poll.h>

enum { NAME_BYTES = 2 * PATH_MAX + 8 };

// False for a file with no name here: a pipe, a deleted file, or one on a sandbox's private mount.
// `name` is then what the caller would call it, or empty.
bool name_place(int thread, struct place *place, char name[NAME_BYTES]);
// Whether its file system is mounted here too, so that it may have a name here.
bool is_on_own_mount(const struct place *place);
// A bind mount gives a file more names. Replaces `name` by the first of them that is wanted, itself included.
bool find_name(const struct place *place, char name[NAME_BYTES], bool (*is_wanted)(const char *name));
// The same without itself, and leaving `name` as it is.
bool has_other_name(const struct place *place, const char *name, bool (*is_wanted)(const char *name));

// Whether something below this folder is the source of a bind mount.
bool has_part_mounted_elsewhere(const struct place *folder, const char *name);

struct mount {
  uint64_t id;
  const char *device, *root, *point;
};
// Takes the text of a mountinfo file apart in place, and appends each `struct mount`.
void parse_mounts(char *text, struct buffer *mounts);
// `reload_mounts` is due before anything is named, and whenever this is ready.
struct pollfd mounts_poll(void);
void reload_mounts(void);

void guard_state_folder(const char *home);
bool is_in_state_folder(const char *name);
// Whether the state folder is at, above or below this path.
bool is_around_state_folder(const char *name);
