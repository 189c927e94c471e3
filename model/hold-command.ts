// A hold as a person would type it.
import { quoteWord } from '../platform/pure/quote.ts';
import { shortId } from '../platform/short-id.ts';
import type { HoldException, HoldSpec } from './hold.ts';

export const exceptOption = ({ kind, value }: HoldException): string =>
  `--except${kind === 'command' ? '' : `-${kind}`} ${quoteWord(value)}`;

/** The command that puts this hold in the place of the one with the id. */
export function replaceCommand(id: string, { kind, value, except = [], ask }: HoldSpec): string {
  const name = `${kind === 'command' ? '' : `--${kind} `}${quoteWord(value)}`;
  const terms = [...except.map(exceptOption), ...(ask ? ['--ask'] : [])];
  return ['agency-hold hold --replace', shortId(id), name, ...terms].join(' ');
}
