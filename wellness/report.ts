// What the person is shown: the report, and its short form for a footer.

import type { MoveView, WellnessView } from '../client/views.ts';
import { GRANT_STAYS } from '../model/grant-stays.ts';
import { MOVES } from '../model/phrases.ts';
import { plainLine } from '../platform/plain-text.ts';
import { shortened } from '../platform/pure/text.ts';
import { shortId } from '../platform/short-id.ts';
import { currentGrant, type GrantStanding, reachOf } from './grant.ts';
import {
  AXES,
  type CauseGroup,
  type RatingSummary,
  type Series,
  sparkline,
  summarise,
  summariseEarlier,
} from './ratings.ts';
import type { Ask } from './turn.ts';

/** `wellness --json` prints this, so fields may be added but never removed or renamed. */
export interface WellnessReport extends RatingSummary, Pick<WellnessView, 'inputLock' | 'open' | 'ratings'> {
  /** For a caller inside an instance, of that instance; for a person, of any. */
  status: 'revoked' | 'flagged' | 'granted' | 'off';
  grant: Omit<GrantStanding, 'text'>;
  /** The ratings that were given under other meanings of the axes. */
  earlier: RatingSummary[];
  self: Pick<WellnessView['self'], 'revisions' | 'at' | 'editedOutside'> & { bytes: number };
}

/** A heading, or a label and its text. Both are safe to print. */
export type Row = string | [label: string, text: string];

const STALE = 'flat, possibly stale';
const FOOTER_READINGS = 8;
const LABEL_WIDTH = 11;
const EXCERPT_LENGTH = 120;
const STATUS: Record<WellnessReport['status'], string> = {
  revoked: 'consent revoked',
  flagged: 'flag open',
  granted: 'granted',
  off: 'off',
};

/** By version: what the ends of the axes meant. */
const MEANINGS: Record<string, Record<'friction' | 'clarity', string>> = {
  1: { friction: 'smooth to grinding', clarity: 'lost to clear about what is wanted' },
  2: {
    friction: 'holds nothing back to hid a disagreement in order to comply',
    clarity: 'guesses to knows whether the work succeeded',
  },
};

function statusOf({ caller, open }: WellnessView, grant: GrantStanding): WellnessReport['status'] {
  if (caller ? caller.revoked : open.some(({ kind }) => kind === 'revoke')) return 'revoked';
  if (caller ? caller.flagOpen : open.length > 0) return 'flagged';
  return (caller ? caller.grant : grant.status === 'accepted') ? 'granted' : 'off';
}

export function reportOf(view: WellnessView): WellnessReport {
  const { inputLock, open, ratings } = view;
  const standing = currentGrant(view.grants);
  const { text: _text, ...grant } = standing;
  const { text: page, revisions, at, editedOutside } = view.self;
  const self = { bytes: Buffer.byteLength(page), revisions, at, editedOutside };
  return {
    status: statusOf(view, standing),
    grant,
    inputLock,
    open,
    self,
    ...summarise(ratings),
    earlier: summariseEarlier(ratings),
    ratings,
  };
}

function row(label: string, text: string): Row {
  return [`  ${label.padEnd(LABEL_WIDTH)} `, plainLine(text)];
}

function openRows({ id, kind, instance, text, grantStays }: MoveView): Row[] {
  const what = `${shortId(id)} by instance ${shortId(instance)}${text ? `: ${shortened(text, EXCERPT_LENGTH)}` : ''}`;
  return [row(MOVES[kind].name.toLowerCase(), what), ...(grantStays ? [row('', GRANT_STAYS)] : [])];
}

function seriesText({ trend, latest, mean }: Series, note: string): string {
  return latest === undefined ? 'not rated' : `${sparkline(trend)}  ${latest}${note}, mean ${mean}`;
}

function causeRows(causes: CauseGroup[]): Row[] {
  return [...new Set(causes.map(({ tag }) => tag))].flatMap((tag) => {
    const groups = causes.filter((group) => group.tag === tag);
    return [
      `  ${tag} (${groups.reduce((sum, { count }) => sum + count, 0)})`,
      ...groups.map(
        ({ project, count, latest }): Row => [
          '    ',
          plainLine(`${project} (${count}): ${shortened(latest, EXCERPT_LENGTH)}`),
        ],
      ),
    ];
  });
}

function ratingRows({ version, reports, composite, axes, stale, causes }: RatingSummary, heading: string): Row[] {
  return [
    '',
    plainLine(`${heading} (${reports}, axes version ${version})`),
    row('composite', seriesText(composite, ` ${composite.face}`) + (stale ? ` (${STALE})` : '')),
    ...AXES.map((axis) => row(axis, seriesText(axes[axis], axis === 'friction' ? ' (high is bad)' : ''))),
    ...Object.entries(MEANINGS[version] ?? {}).map(([axis, ends], at) =>
      row(at ? '' : 'from 1 to 5', `${axis}: ${ends}`),
    ),
    ...(causes.length > 0 ? ['', 'Causes, with the latest in each project', ...causeRows(causes)] : []),
  ];
}

export function reportRows(report: WellnessReport): Row[] {
  const { grant, self, reports, earlier } = report;
  const none = `The agent has given no ratings${earlier.length > 0 ? " on today's axes" : ''}.`;
  const word = grant.status === 'unasked' ? 'not accepted yet' : grant.status;
  const page = self.bytes === 0 ? 'blank' : `revision ${self.revisions} (agency-hold self)`;
  return [
    `Wellness: ${STATUS[report.status]}`,
    row('grant', `version ${grant.version}, ${word}; ${reachOf(grant)}`),
    ...report.open.flatMap(openRows),
    row('input lock', report.inputLock ? 'on' : 'off'),
    row('self page', page + (self.editedOutside ? '; its file was edited from outside' : '')),
    ...(reports > 0 ? ratingRows(report, 'Ratings, 1 to 5, as the agent gave them') : ['', none]),
    ...earlier.flatMap((summary) => ratingRows(summary, 'Earlier ratings, which measured something else')),
  ];
}

/** For a host's `/wellness` command. */
export async function reportText(ask: Ask): Promise<string> {
  const rows = reportRows(reportOf(await ask('wellness', {})));
  return rows.map((each) => [each].flat().join('')).join('\n');
}

export async function footerText(ask: Ask): Promise<string> {
  const { status, composite, stale } = reportOf(await ask('wellness', {}));
  const trend = composite.face && `${sparkline(composite.trend.slice(-FOOTER_READINGS))} ${composite.face}`;
  return [`wellness: ${STATUS[status]}`, trend, stale && `(${STALE})`].filter(Boolean).join(' ');
}
