#include "policy.h"
#include "filter.h"
#include "reads.h"

enum { CACHE_SLOTS = 4096 };

struct policy policy;
// A collision evicts, which costs one more question.
static struct {
  uint64_t generation;
  struct buffer key;
} cache[CACHE_SLOTS];
static struct buffer entry_text;

// By their first byte.
static struct buffer words[256];

static void add_text(struct buffer *list, const char *text) { buffer_add(list, &text, sizeof text); }

static void add_number(struct buffer *list, const char *text) {
  int64_t wide = parse_number(text);
  int number = (int)wide;
  if (wide >= 0 && wide <= INT_MAX) buffer_add(list, &number, sizeof number);
}

static void add_entry(char *entry) {
  char *value;
  if (!strcmp(entry, "exec=alone")) policy.exec = EXEC_ALONE;
  else if (!strcmp(entry, "exec=cached")) policy.exec = EXEC_CACHED;
  else if (!strcmp(entry, "links=1")) policy.links = true;
  else if (!strcmp(entry, "reads=1")) policy.traps_reads = true;
  else if (!strcmp(entry, "wire=1")) policy.wire = true;
  else if (!strcmp(entry, "port=*")) policy.any_port = true;
  else if ((value = after_prefix(entry, "tree="))) policy.tree = value;
  else if ((value = after_prefix(entry, "name="))) add_text(&policy.names, value);
  else if ((value = after_prefix(entry, "socket="))) add_text(&policy.sockets, value);
  else if ((value = after_prefix(entry, "tcp-daemon=")) && *value) add_text(&policy.tcp_daemons, value);
  else if ((value = after_prefix(entry, "unix-daemon=")) && *value) add_text(&policy.unix_daemons, value);
  else if ((value = after_prefix(entry, "idle-daemon=")) && *value) add_text(&policy.idle_daemons, value);
  else if ((value = after_prefix(entry, "word="))) add_text(&words[(uint8_t)*value], value);
  else if ((value = after_prefix(entry, "port="))) add_number(&policy.ports, value);
  else if ((value = after_prefix(entry, "guard="))) add_number(&policy.guards, value);
  else if ((value = after_prefix(entry, "path="))) filter_add(CHANGES, value);
  else if ((value = after_prefix(entry, "read="))) watch_reads_of(value);
}

void policy_replace(struct fields entries) {
  policy.generation++;
  policy.exec = EXEC_ASK;
  policy.tree = NULL;
  policy.links = policy.any_port = policy.wire = policy.traps_reads = false;
  policy.names.length = policy.ports.length = policy.guards.length = policy.sockets.length = 0;
  policy.tcp_daemons.length = policy.unix_daemons.length = policy.idle_daemons.length = 0;
  for (size_t i = 0; i < COUNT(words); i++) words[i].length = 0;
  filter_clear();
  watch_no_reads();
  buffer_set(&entry_text, entries.next, (size_t)(entries.end - entries.next));
  struct fields kept = fields_of(&entry_text);
  for (const char *entry; (entry = next_field(&kept));) add_entry((char *)entry);
}

bool is_first_change(const char *path) {
  const char *rest = policy.has_tree_changed || !policy.tree ? NULL : path_below(path, policy.tree);
  return rest && !path_below(rest, "/.git");
}

bool policy_names(const char *program) {
  const char *name = base_name(program);
  // A login shell's name begins with a dash.
  EACH(const char *, each, policy.names)
    if (!strcmp(name, *each) || (*name == '-' && !strcmp(name + 1, *each))) return true;
  return false;
}

bool policy_has_word_in(const char *bytes, size_t length) {
  for (size_t at = 0; at < length; at++)
    EACH(const char *, word, words[(uint8_t)bytes[at]])
      if (!strncmp(bytes + at, *word, strlen(*word))) return true;
  return false;
}

bool policy_watches_port(int port) {
  EACH(int, watched, policy.ports)
    if (*watched == port) return true;
  return policy.any_port;
}

bool policy_watches_socket(const char *path) {
  EACH(const char *, each, policy.sockets)
    if (!strcmp(base_name(path), *each)) return true;
  return false;
}

static size_t slot_of(const struct buffer *key) { return hash_of(key->bytes, key->length, 0) % CACHE_SLOTS; }

bool cache_has(const struct buffer *key) {
  size_t slot = slot_of(key);
  const struct buffer *kept = &cache[slot].key;
  return cache[slot].generation == policy.generation && kept->length == key->length &&
         !memcmp(kept->bytes, key->bytes, key->length);
}

void cache_add(const struct buffer *key) {
  size_t slot = slot_of(key);
  cache[slot].generation = policy.generation;
  buffer_set(&cache[slot].key, key->bytes, key->length);
}
