// What the programs that link the gate's code share: seeded choices, and a check that names its round.
#pragma once
#include "../../../shim/gate/base.h"

static uint64_t random_state;
static long round_number;

static inline uint64_t below(uint64_t limit) {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  return (random_state >> 33) % limit;
}
#define PICK(choices) (choices)[below(COUNT(choices))]

#define CHECK(condition, ...)                                                                                          \
  ((condition) ? (void)0 : (printf("round %ld: %s: ", round_number, #condition), printf(__VA_ARGS__), exit(1)))
