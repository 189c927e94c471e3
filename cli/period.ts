// The values of `--since` and `--until`, as commander is to read them.
import { parseMoment } from '../ui/times.ts';

export const readSince = (text: string): string => parseMoment('--since', text);
export const readUntil = (text: string): string => parseMoment('--until', text);
