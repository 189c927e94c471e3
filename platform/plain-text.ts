// Controls, line separators and direction overrides: anything that could move the cursor or reorder a line.
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

function spelledOut(character: string): string {
  if (character === '\n') return '\\n';
  if (character === '\r') return '\\r';
  if (character === '\t') return '\\t';
  const code = character.charCodeAt(0);
  return code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16)}`;
}

/**
 * A CI runner obeys output that contains `##[` or `##vso[`, or a line that starts with `::name`. No variable says
 * reliably that one is reading, so these are always broken up, with an escape that JSON reads back.
 */
function withoutRunnerCommands(text: string): string {
  return text.replace(/##(?=(vso)?\[)/gi, '#\\u0023').replace(/^(\s*)::(?=[a-z])/i, '$1\\u003a:');
}

/** Someone's text as one harmless line. */
export function plainLine(text: string): string {
  return withoutRunnerCommands(text.replace(UNPRINTABLE, spelledOut));
}

/** Someone's text with its line breaks kept. Later lines are indented, so none can pass for one of ours. */
export function plainBlock(text: string, indent = '  '): string {
  return text
    .split(/\r?\n/)
    .map((line) => line.split('\t').map(plainLine).join('\t'))
    .join(`\n${indent}`);
}

/** JSON that is safe on a terminal too: `JSON.stringify` leaves C1 controls and direction overrides raw. */
export function plainJson(value: unknown, indent?: number): string {
  return withoutRunnerCommands(JSON.stringify(value, undefined, indent)).replace(
    /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
