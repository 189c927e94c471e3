export const ESC = '\x1b';
export const CSI = '\x1b[';
export const BELL = '\x07';
/** Ends whatever sequence the terminal is in the middle of. Twice, since the last byte may have been an escape. */
export const END_SEQUENCE = `${ESC}\\${ESC}\\`;
/** Default colours and character set. */
export const PLAIN_PEN = `${CSI}0m${ESC}(B\x0f`;

/** A pattern in which `\e` is the escape character. Streams are matched as Latin-1, one character a byte. */
export function escapePattern(source: string, flags?: string): RegExp {
  return new RegExp(source.replaceAll('\\e', '\\x1b'), flags);
}
