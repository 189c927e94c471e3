#include "verdicts.h"
#include "filter.h"
#include "names.h"
#include "policy.h"
#include "streams.h"

enum { MOST_VERDICTS = 64, LONGEST_QUESTION = 128 << 10, LIFE_MS = 2000 };

// What may follow the words that a verdict fixes.
enum rest { NOTHING, ANY_WORDS, FREE_FILES };

static struct verdict {
  uint64_t generation;
  int64_t until;
  enum rest rest;
  struct buffer program, whereabouts, words, environment, facts;
} verdicts[MOST_VERDICTS];

struct parts {
  struct fields whereabouts, argv, environment;
};

static size_t size_of(struct fields fields) { return (size_t)(fields.end - fields.next); }

static struct fields take_fields(struct fields *from, int64_t count) {
  const char *start = from->next;
  while (count-- > 0 && next_field(from)) continue;
  return (struct fields){start, from->next};
}

static struct parts parts_of(struct fields question) {
  struct fields whereabouts = take_fields(&question, 3);
  int64_t argc = parse_number(next_field(&question));
  struct fields argv = take_fields(&question, argc);
  return (struct parts){whereabouts, argv, question};
}

static void keep(struct buffer *kept, struct fields fields) { buffer_set(kept, fields.next, size_of(fields)); }

static bool begins(const struct buffer *kept, struct fields fields) {
  return kept->length <= size_of(fields) && !memcmp(kept->bytes, fields.next, kept->length);
}

static bool equals(const struct buffer *kept, struct fields fields) {
  return kept->length == size_of(fields) && begins(kept, fields);
}

void remember_verdict(const struct buffer *program, struct fields question, struct fields terms) {
  static size_t oldest;
  int64_t fixed = parse_number(next_field(&terms));
  const char *rest = next_field(&terms);
  if (fixed < 1 || !rest || size_of(question) > LONGEST_QUESTION) return;
  struct verdict *verdict = &verdicts[oldest++ % MOST_VERDICTS];
  struct parts parts = parts_of(question);
  verdict->generation = policy.generation;
  verdict->until = now_ms() + LIFE_MS;
  verdict->rest = !strcmp(rest, "words") ? ANY_WORDS : !strcmp(rest, "files") ? FREE_FILES : NOTHING;
  keep(&verdict->program, fields_of(program));
  keep(&verdict->whereabouts, parts.whereabouts);
  keep(&verdict->words, take_fields(&parts.argv, fixed));
  keep(&verdict->environment, parts.environment);
  keep(&verdict->facts, terms);
}

void forget_verdicts(void) {
  for (size_t i = 0; i < MOST_VERDICTS; i++) verdicts[i].until = 0;
}

static bool is_absence(void) { return errno == ENOENT || errno == ENOTDIR; }

// `wanted` is empty for a missing file. Otherwise it has the first two of these numbers, or all.
static bool has_status(int folder, const char *path, int flags, const char *wanted) {
  struct stat facts;
  char text[200];
  if (fstatat(folder, path, &facts, flags) < 0) return is_absence() && !*wanted;
  snprintf(text, sizeof text, "%u:%llu:%llu:%llu:%lld:%lld:%ld:", (unsigned)facts.st_mode,
           (unsigned long long)facts.st_nlink, (unsigned long long)facts.st_dev, (unsigned long long)facts.st_ino,
           (long long)facts.st_size, (long long)facts.st_ctim.tv_sec, (long)facts.st_ctim.tv_nsec);
  return *wanted && !strncmp(text, wanted, strlen(wanted));
}

static bool has_real_path(const char *path, const char *wanted) {
  char real[PATH_MAX];
  return realpath(path, real) ? !strcmp(real, wanted) : is_absence() && !*wanted;
}

static bool has_input(int thread, const char *wanted) {
  mode_t mode = stream_of(thread, STDIN_FILENO).mode;
  return mode && !strcmp(wanted, S_ISREG(mode) ? "file" : S_ISFIFO(mode) || S_ISSOCK(mode) ? "pipe" : "other");
}

static bool is_true(int thread, const char *kind, const char *path, const char *wanted) {
  if (!strcmp(kind, "stat")) return has_status(AT_FDCWD, path, 0, wanted);
  if (!strcmp(kind, "lstat")) return has_status(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, wanted);
  if (!strcmp(kind, "real")) return has_real_path(path, wanted);
  if (!strcmp(kind, "input")) return has_input(thread, wanted);
  return !strcmp(kind, "session") && getsid(thread) == parse_number(wanted);
}

static bool are_true(int thread, struct fields facts) {
  for (const char *kind; (kind = next_field(&facts));) {
    const char *path = next_field(&facts), *wanted = next_field(&facts);
    if (!wanted || !is_true(thread, kind, path, wanted)) return false;
  }
  return true;
}

// Whether the word plainly names a regular file with no other name, or a missing one, that nothing watches.
static bool is_free_file(int thread, const char *word) {
  static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-+/";
  const char *leaf = base_name(word);
  if (*word == '-' || word[strspn(word, PLAIN)] || !leaf[strspn(leaf, ".")] || strstr(word, "..")) return false;
  struct place place;
  char name[NAME_BYTES];
  if (resolve(thread, AT_FDCWD, word, AS_ENTRY, &place)) return false;
  bool is_free = (!place.exists || (S_ISREG(place.facts.mode) && place.facts.links == 1)) &&
                 name_place(thread, &place, name) && nearness_of(CHANGES, name) <= ABOVE_A_PATTERN;
  close(place.fd);
  return is_free;
}

static bool may_follow(int thread, enum rest rest, struct fields words) {
  if (rest == NOTHING) return !size_of(words);
  if (policy_has_word_in(words.next, size_of(words))) return false;
  for (const char *word; rest == FREE_FILES && (word = next_field(&words));)
    if (!is_free_file(thread, word)) return false;
  return true;
}

bool recalls_verdict(const struct call *call, const struct buffer *program, struct fields question) {
  struct parts parts = parts_of(question);
  int64_t now = now_ms();
  for (struct verdict *each = verdicts; each < verdicts + MOST_VERDICTS; each++) {
    if (each->until <= now || each->generation != policy.generation || !begins(&each->words, parts.argv)) continue;
    if (!equals(&each->program, fields_of(program)) || !equals(&each->whereabouts, parts.whereabouts)) continue;
    struct fields rest = {parts.argv.next + each->words.length, parts.argv.end};
    if (equals(&each->environment, parts.environment) && may_follow(call->thread, each->rest, rest) &&
        are_true(call->thread, fields_of(&each->facts)))
      return true;
  }
  return false;
}
