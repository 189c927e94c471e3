const MAX_TEXT_BYTES = 8 * 1024 * 1024;
/** Wrappers, functions and scripts inside one another. */
export const MAX_WRAPPERS = 64;
/** Blocks and substitutions inside one another. It keeps every recursion far from the end of the stack. */
export const MAX_NESTING = 400;
export const TOO_NESTED = `the text is nested over ${MAX_NESTING} deep`;
/** Work that cannot stop at the deadline is not done on a longer word, which is then unknown. */
export const MAX_WORD_LENGTH = 128 * 1024;
const DEFAULT_TIME_MS = 750;

/** Ends a parse. What was found until then stands, and the rest is unknown. */
export class LimitReached extends Error {}

export class Budget {
  private readonly deadline: number;
  private nesting = 0;
  timedOut = false;

  constructor(deadline: number = performance.now() + DEFAULT_TIME_MS) {
    this.deadline = deadline;
  }

  expired(): boolean {
    this.timedOut ||= performance.now() > this.deadline;
    return this.timedOut;
  }

  check(): void {
    if (this.expired()) throw new LimitReached('reading the text ran past its deadline');
  }

  checkSize(length: number): void {
    if (length > MAX_TEXT_BYTES) throw new LimitReached('the text is over 8 MB');
    this.check();
  }

  nested<T>(work: () => T): T {
    this.check();
    if (this.nesting >= MAX_NESTING) throw new LimitReached(TOO_NESTED);
    this.nesting++;
    try {
      return work();
    } finally {
      this.nesting--;
    }
  }
}
