#include "filter.h"
#include <fnmatch.h>

// Nodes are known by their index. That of a root is its `enum watch`, so 0 also serves as "none".
struct node {
  const char *name;
  // What a name must contain to match, so that one comparison rejects nearly all.
  uint64_t letters;
  int first_child, next_sibling, any_depth_child;
  bool is_pattern, is_any_depth, is_negated;
  enum nearness nearness;
  uint64_t last_step;
};

static struct buffer nodes;
static uint64_t steps;

static struct node *node_at(int index) { return &ITEMS(struct node, nodes)[index]; }

static uint64_t letters_of(const char *name) {
  uint64_t letters = 0;
  for (; *name; name++)
    if (*name != '*') letters |= 1ull << (uint8_t)*name % 61;
  return letters;
}

void filter_clear(void) { nodes.length = 0; }

bool is_filter_empty(void) { return !nodes.length; }

static int add_node(struct node node) {
  buffer_add(&nodes, &node, sizeof node);
  return (int)ITEM_COUNT(struct node, nodes) - 1;
}

static int child_named(int parent, const char *name, bool is_in_pattern) {
  struct node made = {.name = name, .letters = letters_of(name), .is_pattern = is_in_pattern && strchr(name, '*')};
  if (made.is_pattern && !strcmp(name, "**")) {
    if (node_at(parent)->is_any_depth) return parent;
    made.is_any_depth = true;
    int child = node_at(parent)->any_depth_child ?: add_node(made);
    return node_at(parent)->any_depth_child = child;
  }
  made.next_sibling = node_at(parent)->first_child;
  for (int child = made.next_sibling; child; child = node_at(child)->next_sibling) {
    const struct node *known = node_at(child);
    if (known->letters == made.letters && known->is_pattern == made.is_pattern && !strcmp(known->name, name))
      return child;
  }
  int child = add_node(made);
  return node_at(parent)->first_child = child;
}

static int mark(int index, enum nearness nearness) {
  if (node_at(index)->nearness < nearness) node_at(index)->nearness = nearness;
  return index;
}

void filter_add(enum watch watch, char *path) {
  char *pattern = strstr(path, "//");
  if (pattern) *pattern++ = 0;
  if (is_filter_empty()) add_node((struct node){0}), add_node((struct node){0});
  int at = mark((int)watch, ON_THE_WAY);
  for (const char *name; (name = strsep(&path, "/"));)
    if (*name) at = mark(child_named(at, name, false), ON_THE_WAY);
  const char *negation = pattern ? pattern + strspn(pattern, "/") : "";
  if (!strncmp(negation, "!(", 2)) {
    struct node made = {.name = negation + 2, .is_negated = true, .nearness = WATCHED};
    made.next_sibling = node_at(mark(at, WATCHED_ITSELF))->first_child;
    int child = add_node(made);
    node_at(at)->first_child = child;
    return;
  }
  for (const char *name; (name = strsep(&pattern, "/"));)
    if (*name) at = mark(child_named(at, name, true), ABOVE_A_PATTERN);
  mark(at, WATCHED);
}

static void begin_step(struct position *position, enum nearness nearness) {
  steps++;
  position->nearness = nearness;
  position->nodes.length = 0;
}

static void reach(struct position *position, int index) {
  struct node *node = node_at(index);
  if (node->last_step == steps) return;
  node->last_step = steps;
  buffer_add(&position->nodes, &index, sizeof index);
  if (position->nearness < node->nearness) position->nearness = node->nearness;
  if (node->any_depth_child) reach(position, node->any_depth_child);
}

// `names` has a bar between two names, and a parenthesis after the last.
static bool is_among(const char *name, const char *names) {
  for (size_t length; *names; names += length + 1) {
    length = strcspn(names, "|");
    if (!names[length]) length--;
    if (length == strlen(name) && !strncmp(names, name, length)) return true;
  }
  return false;
}

static bool matches(const struct node *node, const char *name) {
  if (node->is_negated) return !is_among(name, node->name);
  return node->is_pattern ? fnmatch(node->name, name, 0) != FNM_NOMATCH : !strcmp(node->name, name);
}

static void step(const struct position *from, const char *name, struct position *to) {
  begin_step(to, from->nearness == WATCHED ? WATCHED : FAR);
  if (to->nearness == WATCHED) return;
  uint64_t missing = ~letters_of(name);
  EACH(int, index, from->nodes) {
    if (node_at(*index)->is_any_depth) reach(to, *index);
    for (int child = node_at(*index)->first_child; child; child = node_at(child)->next_sibling) {
      const struct node *node = node_at(child);
      if (node->letters & missing) continue;
      if (matches(node, name)) reach(to, child);
    }
  }
}

void filter_walk(enum watch watch, const char *path, struct position *position) {
  static struct buffer copy;
  static struct position next;
  begin_step(position, FAR);
  if (is_filter_empty()) return;
  reach(position, (int)watch);
  buffer_set(&copy, path, strlen(path));
  char *rest = copy.bytes;
  for (const char *name; position->nodes.length && (name = strsep(&rest, "/"));) {
    if (!*name) continue;
    step(position, name, &next);
    struct position spare = *position;
    *position = next;
    next = spare;
  }
}

enum nearness nearness_of(enum watch watch, const char *path) {
  static struct position position;
  filter_walk(watch, path, &position);
  return position.nearness;
}

enum nearness nearness_in(const struct position *folder, const char *name) {
  static struct position position;
  step(folder, name, &position);
  return position.nearness;
}
