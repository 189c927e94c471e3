// Why a request does not fit its schema, in words for the person who made it.
import type { core, ZodError } from 'zod';
import { count, shortened } from './pure/text.ts';

const TYPES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
};
const UNITS: Record<string, string> = { string: 'character', array: 'item' };
/** The fields whose keys say little to a person. */
const FIELDS: Record<string, string> = {
  value: "hold's name",
  except: 'exceptions',
  forMs: 'time in milliseconds',
  lastsMs: 'time in milliseconds',
  label: 'name',
  url: 'address',
};

function bound(side: string, origin: string, limit: number | bigint): string {
  const unit = UNITS[origin];
  return unit ? `must have ${side} ${count(Number(limit), unit)}` : `must be ${side} ${limit}`;
}

function lackOf(issue: core.$ZodRawIssue): string {
  if (issue.input === undefined) return 'is missing';
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPES[issue.expected] ?? 'a JSON object'}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'too_big':
      return bound(issue.exact ? 'exactly' : issue.inclusive ? 'at most' : 'less than', issue.origin, issue.maximum);
    case 'too_small':
      return bound(issue.exact ? 'exactly' : issue.inclusive ? 'at least' : 'more than', issue.origin, issue.minimum);
    default:
      return 'is not in the form that it must have; check it for a typing or copying mistake';
  }
}

/** Options for `safeParse`. A schema's own message wins, and like these it must follow a field's name. */
export const IN_PLAIN_WORDS = { error: lackOf };

/** The first fault of a parse `IN_PLAIN_WORDS`, such as `the project is missing`. */
export function faultOf({ issues: [issue] }: ZodError): string {
  const places = (issue?.path ?? []).map((key) => {
    if (typeof key === 'number') return `item ${key + 1}`;
    return `the ${Object.hasOwn(FIELDS, key) ? FIELDS[key as string] : shortened(String(key), 60)}`;
  });
  return `${places.reverse().join(' of ') || 'the request'} ${issue?.message}`;
}
