import { EXIT, Failure } from '../platform/failure.ts';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const PART = /(\d+(?:\.\d+)?)(ms|[smhdw])/g;
const LONGEST_MS = 100 * 365 * 86_400_000;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/;

export function readDuration(text: string): number | undefined {
  if (text === '0') return 0;
  if (text === '' || text.replace(PART, '') !== '') return undefined;
  const ms = [...text.matchAll(PART)].reduce(
    (sum, [, size, unit = '']) => sum + Number(size) * (UNIT_MS[unit] ?? 0),
    0,
  );
  return ms <= LONGEST_MS ? Math.round(ms) : undefined;
}

function readDate(text: string, timeOfBareDay: string): number | undefined {
  const [, day, time = timeOfBareDay, zone = ''] = DATE.exec(text) ?? [];
  const ms = Date.parse(`${day}T${time}${zone}`);
  // Date.parse takes 30 February for 2 March.
  return day && !Number.isNaN(ms) && new Date(day).toISOString().startsWith(day) ? ms : undefined;
}

export function parseDuration(flag: string, text: string): number {
  const ms = readDuration(text);
  if (ms !== undefined) return ms;
  throw new Failure(`${flag} cannot use '${text}'; give a duration such as 90s, 10m, 1h30m or 7d`, EXIT.usage);
}

/** A duration back from now, or a date in local time unless it names a zone. A bare day is included whole. */
export function parseMoment(flag: '--since' | '--until', text: string): string {
  const back = readDuration(text);
  const ms = back === undefined ? readDate(text, flag === '--since' ? '00:00' : '23:59:59.999') : Date.now() - back;
  if (ms !== undefined) return new Date(ms).toISOString();
  const fix = 'give a duration such as 10m, or a date such as 2026-03-01 or 2026-03-01T14:30';
  throw new Failure(`${flag} cannot use '${text}'; ${fix}`, EXIT.usage);
}
