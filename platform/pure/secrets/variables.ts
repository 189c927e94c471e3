// The values of secret variables that this process has seen. They are in its memory alone.
import { escapeRegExp } from '../text.ts';
import { isSecretName, secretsInCommand } from './commands.ts';
import { type Span, spansOf } from './spans.ts';

const MOST_VALUES = 2000;
/** A terminal changes line ends, so a value is known line by line. What is shorter would turn up by chance. */
const PIECE = /[^\r\n]{8,1000}/g;
/** A word such as `postgres`, a path, or the frame of a key: masking these everywhere would mangle ordinary text. */
const ORDINARY = /^(?:[A-Za-z]{1,11}$|(?:~|\.{1,2})\/|\/[A-Za-z][a-z]{1,12}\/|-----)/;

interface Learnt {
  /** The least recently seen comes first. */
  values: Set<string>;
  pattern?: RegExp;
}

// Each bundle of a process has its own copy of this module, and all must know the same values.
const LEARNT = Symbol.for('agency-hold.learnt-secrets');
const shared = globalThis as { [LEARNT]?: Learnt };
shared[LEARNT] ??= { values: new Set() };
const learnt = shared[LEARNT];
const { values } = learnt;

export function learnSecret(value: string): void {
  for (const line of value.match(PIECE) ?? []) {
    const piece = line.trim();
    if (piece.length < 8 || ORDINARY.test(piece)) continue;
    if (!values.delete(piece)) learnt.pattern = undefined;
    values.add(piece);
    if (values.size > MOST_VALUES) values.delete(values.values().next().value as string);
  }
}

/** From now on the mask knows the values of these variables that have a secret's name, and the passwords in their URLs. */
export function learnSecrets(variables: Record<string, string | undefined>): void {
  for (const [name, value] of Object.entries(variables)) {
    if (!value) continue;
    if (isSecretName(name)) learnSecret(value);
    else if (name === 'AGENCY_HOLD_HUB') learnSecret(value.replace(/^[^#]*#?/, ''));
    else if (value.includes('://')) for (const span of secretsInCommand(value)) learnSecret(value.slice(...span));
  }
}

export function learntSecretsIn(text: string): Span[] {
  if (values.size === 0) return [];
  learnt.pattern ??= new RegExp(
    [...values]
      .sort((a, b) => b.length - a.length)
      .map(escapeRegExp)
      .join('|'),
    'g',
  );
  return spansOf(text, learnt.pattern);
}
