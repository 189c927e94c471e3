const SHORT_LENGTH = 4096;
const FOR_SHORT_MS = 20_000;
const FOR_LONG_MS = 1000;

/** The deadline for a text that gets no second try. A short one is slow only on a busy machine, and must not fail there. */
export function deadlineFor(text: string): number {
  return performance.now() + (text.length <= SHORT_LENGTH ? FOR_SHORT_MS : FOR_LONG_MS);
}
