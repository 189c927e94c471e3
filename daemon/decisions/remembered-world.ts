import type { World } from '../../policy/types.ts';

/** The answers that one batch of work has had. It must not outlive the batch. */
export type Answers = Map<string, unknown>;

const REMEMBERED = ['stat', 'lstat', 'realPath', 'readText', 'readStart', 'readFolder', 'digest', 'git'] as const;
const MOST_ANSWERS = 100_000;

/** A world that asks each question once. Holds that are placed together mostly ask the same. A failure is not kept. */
export function remembering(world: World, answers: Answers): World {
  const once =
    (name: (typeof REMEMBERED)[number]) =>
    (...question: unknown[]): unknown => {
      const key = `${name} ${question.length === 1 ? question[0] : JSON.stringify(question)}`;
      if (answers.has(key)) return answers.get(key);
      const answer = (world[name] as (...given: unknown[]) => unknown)(...question);
      if (answers.size < MOST_ANSWERS) answers.set(key, answer);
      return answer;
    };
  return { ...world, ...Object.fromEntries(REMEMBERED.map((name) => [name, once(name)])) };
}
