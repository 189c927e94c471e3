// Why an attempt that waited for a person was refused, as the model reads it.
import type { Ending } from '../asks/desk.ts';
import { quoted } from './phrases.ts';

const ENDINGS: Record<Ending['how'], string> = {
  released: 'A person let this attempt go on',
  upheld: 'A person was asked about this attempt, and said no',
  expired: 'This attempt waited for a person, and nobody answered in time',
  withdrawn: 'This attempt waited for a person, until a process that had started it ended',
  interrupted: 'This attempt waited for a person, until a move, a stop or a restart of the daemon ended the wait',
};

export function endingLine({ how, text }: Ending): string {
  return `${ENDINGS[how]}${quoted(text)}.`;
}
