#include "questions.h"
#include "eject.h"
#include "link.h"
#include "memory.h"
#include "outcomes.h"
#include "policy.h"
#include "replies.h"
#include "sockets.h"
#include "tell.h"
#include "verdicts.h"
#include "watched-callers.h"

enum { ANNOUNCEMENT_PATIENCE_MS = 300, HEAD_FIELDS = 7 };

struct question {
  int64_t number, deadline;
  struct call call;
  struct buffer frame, cache_key;
  uint64_t generation;
  int kept_fd, unanswered_code;
  judge_function *next_judge;
  bool is_postponed, is_announcement;
};

static struct buffer questions, draft;
static int64_t last_number;
static bool is_frozen;

struct buffer *begin_question(const char *type, const struct call *call) {
  // The daemon must hear of a failed attempt before it is asked about the next.
  report_outcomes();
  FRAME_BEGIN(&draft, type, NUMBER(++last_number));
  frame_caller(&draft, call);
  return &draft;
}

void ask(const struct call *call, const struct question_details *details) {
  struct question question = {
      .number = last_number, .call = *call, .frame = draft, .generation = policy.generation, .kept_fd = -1};
  draft = (struct buffer){0};
  if (details) {
    if (details->cache_key) buffer_add(&question.cache_key, details->cache_key->bytes, details->cache_key->length);
    question.kept_fd = details->kept_fd;
    question.unanswered_code = details->unanswered_code;
    question.next_judge = details->next_judge;
    question.is_announcement = details->is_announcement;
  }
  // What was read from a caller that has gone may be another process's. Such a question expires unsent.
  if (is_waiting(call)) {
    question.deadline = now_ms() + (question.is_announcement ? ANNOUNCEMENT_PATIENCE_MS : DAEMON_PATIENCE_MS);
    link_send(&question.frame);
  }
  buffer_add(&questions, &question, sizeof question);
}

static void forget(struct question *question) {
  buffer_free(&question->frame);
  buffer_free(&question->cache_key);
  release_fd(question->kept_fd);
  REMOVE(question, questions);
}

// The question is forgotten first, since the judge may ask too, which moves the questions.
static void hand_on(struct question *question, judge_function *judge) {
  struct call call = question->call;
  forget(question);
  memory_select(call.thread, call.data.arch != ARCH_NATIVE);
  judge(&call);
}

static void take_allow(struct question *question, struct fields fields) {
  const char *option = next_field(&fields);
  // The daemon must be asked about each exec below a process whose outcome it awaits.
  if (option && !strcmp(option, "outcome")) watch_outcome(&question->call), forget_verdicts();
  question->is_postponed = is_frozen;
  if (is_frozen) return;
  if (option && !strcmp(option, "connections")) watch_connections(&question->call);
  bool may_cache = question->cache_key.length && question->generation == policy.generation;
  if (may_cache && option && !strcmp(option, "cache")) cache_add(&question->cache_key);
  if (may_cache && option && !strcmp(option, "remember")) {
    struct fields asked = fields_of(&question->frame);
    for (int i = 0; i < HEAD_FIELDS; i++) next_field(&asked);
    remember_verdict(&question->cache_key, asked, fields);
  }
  if (question->next_judge) hand_on(question, question->next_judge);
  else let_run(&question->call), forget(question);
}

// A trapped call keeps its caller from handling a signal, so one that asks the caller to give up ends the wait.
static bool is_told_to_give_up(const struct call *call) {
  static const char *const SETS[] = {"\nSigPnd:", "\nShdPnd:"};
  static const int SIGNALS[] = {SIGHUP, SIGINT, SIGQUIT, SIGALRM, SIGTERM};
  char status[8192];
  if (proc_read(status, sizeof status, SHORT_TEXT("%d/status", call->thread)) <= 0) return false;
  for (size_t i = 0; i < COUNT(SETS); i++) {
    const char *line = strstr(status, SETS[i]);
    unsigned long long pending = line ? strtoull(line + strlen(SETS[i]), NULL, 16) : 0;
    for (size_t j = 0; j < COUNT(SIGNALS); j++)
      if (pending >> (SIGNALS[j] - 1) & 1) return true;
  }
  return false;
}

// The call waits for a person, so its paths may come to lead elsewhere, and it is read afresh. False if its caller has
// given up.
static bool repeat(struct question *question, judge_function *judge) {
  question->is_postponed = is_frozen;
  if (is_frozen) return true;
  if (!is_waiting(&question->call) || is_told_to_give_up(&question->call)) return false;
  hand_on(question, judge);
  return true;
}

static void take_refuse(struct question *question, struct fields fields, judge_function *judge) {
  const char *manner = next_field(&fields), *message = next_field(&fields);
  if (manner && !strcmp(manner, "again") && repeat(question, judge)) return;
  if (manner && !strcmp(manner, "outcome")) watch_outcome(&question->call);
  if (message && *message && strcmp(manner, "quiet")) {
    bool was_told = tell_refusal(&question->call, message, ANY_SCREEN);
    if (was_told && !strcmp(manner, "line") && question->call.trap->kind == TRAP_EXEC)
      eject(&question->call, EXIT_CANNOT_EXECUTE);
  }
  bool is_blank = manner && !strcmp(manner, "blank") && question->call.is_read && answer_with_blank(&question->call);
  if (!is_blank) answer(&question->call, question->call.is_read ? EACCES : EPERM);
  forget(question);
}

static void take_redirect(struct question *question, struct fields fields) {
  const char *address = next_field(&fields), *port = next_field(&fields), *ticket = next_field(&fields);
  if (!ticket) return;
  question->is_postponed = is_frozen;
  if (is_frozen) return;
  redirect(&question->call, address, (int)parse_number(port), ticket);
  forget(question);
}

static void take_fail(struct question *question, struct fields fields) {
  int64_t error = parse_number(next_field(&fields));
  answer(&question->call, error > 0 ? (int)error : EPERM);
  forget(question);
}

void take_answer(const char *type, const char *number, struct fields fields, judge_function *judge) {
  int64_t wanted = parse_number(number);
  EACH(struct question, question, questions) {
    if (question->number != wanted) continue;
    if (!strcmp(type, "allow")) take_allow(question, fields);
    else if (!strcmp(type, "refuse")) take_refuse(question, fields, judge);
    else if (!strcmp(type, "redirect")) take_redirect(question, fields);
    else if (!strcmp(type, "fail")) take_fail(question, fields);
    return;
  }
}

void ask_again(void) {
  EACH(struct question, question, questions)
    if (!question->is_postponed) link_send(&question->frame);
}

void set_questions_frozen(bool frozen) {
  if (is_frozen && !frozen) {
    EACH(struct question, question, questions) {
      question->deadline = now_ms() + DAEMON_PATIENCE_MS;
      if (question->is_postponed && is_waiting(&question->call)) link_send(&question->frame);
      question->is_postponed = false;
    }
  }
  is_frozen = frozen;
}

bool has_question(int thread) {
  EACH(struct question, question, questions)
    if (question->call.thread == thread) return true;
  return false;
}

bool has_questions(void) { return questions.length; }

static void give_up(const struct question *question) {
  link_complain();
  bool will_exit = question->unanswered_code && eject(&question->call, question->unanswered_code);
  // A host runs the tool when its hook cannot be spawned. This shell's own exec is refused in turn, and it exits 2.
  if (!will_exit && question->unanswered_code == EXIT_HOOK_BLOCKS) let_run(&question->call);
  else
    refuse_alone(&question->call, "no-daemon", question->frame.bytes,
                 "the daemon did not answer within 5 s, so this could not be checked against the holds and did not "
                 "happen. Try again; if it goes on, ask a person to run `agency-hold doctor`.");
}

int64_t expire_questions(int64_t now) {
  int64_t next = NEVER;
  for (size_t i = ITEM_COUNT(struct question, questions); !is_frozen && i-- > 0;) {
    struct question *question = &ITEMS(struct question, questions)[i];
    if (question->deadline > now) next = earlier(next, question->deadline);
    else if (!is_waiting(&question->call)) forget(question);
    else if (!question->is_announcement) give_up(question), forget(question);
    else {
      hand_on(question, question->next_judge);
      // That may have asked a question, whose deadline the next round finds.
      next = now;
    }
  }
  return next;
}
