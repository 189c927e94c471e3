// Asks the daemon what shell text would do.

import { resolve } from 'node:path';
import { EXIT, Failure } from '../platform/failure.ts';
import { shellWord } from '../platform/pure/quote.ts';
import type { Client } from './connection.ts';
import type { Params } from './protocol.ts';
import type { Verdict } from './views.ts';

export const MAX_TEXT_BYTES = 8 * 1024 * 1024;

/** Stands for any text over the limit. A cut-off piece of the real text might decode to less, and be judged whole. */
export function oversizedText(): string {
  return 'x'.repeat(MAX_TEXT_BYTES + 1);
}

export interface CheckOptions {
  /** A git ref whose committed holds apply too. Defaults to `AGENCY_HOLD_BASE`. */
  base?: string;
  /** Whether to add `tree`, as `explain --json` does. */
  explain?: boolean;
}

type Question = Omit<Params<'check'>, 'texts' | 'file' | 'diff' | 'willRun'>;
type About = Pick<Params<'check'>, 'file' | 'willRun'>;

/** The text as its author meant it, then as bash would read it if Windows line ends make that differ. */
function readingsOf(text: string): string[] {
  if (Buffer.byteLength(text) > MAX_TEXT_BYTES) return [oversizedText()];
  const meant = text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  return meant === text ? [text] : [meant, text];
}

/** Adds the holds that only the other verdict found. */
function withMatchesOf(verdict: Verdict, other: Verdict | undefined): Verdict {
  if (other?.verdict !== 'held') return verdict;
  const known = new Set(verdict.matches.map((match) => match.holdId));
  const added = other.matches.filter((match) => !known.has(match.holdId));
  return { ...verdict, verdict: 'held', matches: [...verdict.matches, ...added] };
}

export class Checker {
  private readonly client: Client;
  private readonly question: Question;

  constructor(client: Client, question: Question) {
    if (question.base === '')
      throw new Failure('--base is empty; give a git ref such as origin/main, or leave it out', EXIT.usage);
    this.client = client;
    this.question = { ...question, base: question.base ?? (question.env.AGENCY_HOLD_BASE || undefined) };
  }

  async texts(texts: string[], about: About = {}): Promise<Verdict[]> {
    const readings = texts.map(readingsOf);
    const answers = await this.client.request('check', { ...this.question, ...about, texts: readings.flat() });
    return readings.map(({ length }) => {
      const [meant, literal] = answers.splice(0, length);
      if (!meant) throw new Failure('the daemon left a text unjudged; restart it with `agency-hold daemon stop`');
      // Where the text is about to run, doubt in bash's own reading counts too.
      const isDoubt = this.question.mode === 'step' && meant.verdict === 'clear' && literal?.verdict === 'opaque';
      return isDoubt ? literal : withMatchesOf(meant, literal);
    });
  }

  /** A step that is clear uses up a release for one action, so only the last question about it may say that it will run. */
  async text(text: string, about: About = { willRun: this.question.mode === 'step' }): Promise<Verdict> {
    return (await this.texts([text], about))[0] as Verdict;
  }

  /** Judges the files that are changed between the merge base with `ref` and HEAD. The holds at `ref` bind too. */
  async diff(ref: string): Promise<Verdict> {
    if (ref === '') throw new Failure('--diff is empty; give a git ref such as origin/main', EXIT.usage);
    return (await this.client.request('check', { ...this.question, diff: ref, texts: [] }))[0] as Verdict;
  }

  /** A script is judged by its text and as a command, since a hold may name the script itself. */
  async script(file: string, text: string, args: string[] = []): Promise<Verdict> {
    const path = resolve(this.question.cwd, file);
    const body = await this.text(text, { file: path });
    if (text.length > MAX_TEXT_BYTES) return body;
    const line = ['bash', path, ...args].map(shellWord).join(' ');
    // Only the call knows what `$1` is.
    const callDecides =
      (body.verdict === 'clear' && this.question.mode === 'step') || (body.verdict === 'opaque' && args.length > 0);
    return callDecides ? this.text(line) : withMatchesOf(body, await this.text(line, {}));
  }
}
