// A machine's event as a line of the history.

import type { Fact, MachineEvent } from '../../client/hub/events.ts';
import { holdTitle, moveDid, releaseExtent, reportParts } from '../../model/phrases.ts';
import { count } from '../../platform/pure/text.ts';
import type { Happening } from './project.ts';

const said = (text: string | undefined): string => (text ? `: ${text}` : '');

function extentOf({ once, step, forMs }: Extract<Fact, { kind: 'release' }>): string {
  const time = forMs === undefined ? '' : ` for ${count(Math.max(1, Math.round(forMs / 60_000)), 'minute')}`;
  return releaseExtent({ once, steps: step === undefined ? [] : [step] }) + time;
}

export function describeEvent(event: MachineEvent | undefined, machine: string): Omit<Happening, 'at'> {
  if (!event)
    return { kind: 'unread', who: machine, summary: 'sent an event that this hub cannot read; upgrade the hub' };
  const { fact, states = [] } = event;
  const base = { kind: fact.kind, who: 'by' in fact ? fact.by.name : machine, instance: states[0]?.instance };
  switch (fact.kind) {
    case 'hold':
      return {
        ...base,
        who: fact.holds[0]?.by.name ?? machine,
        instance: fact.holds[0]?.by.instance,
        items: fact.holds.map(({ id }) => id),
        summary: `held ${fact.holds.map(holdTitle).join(', ')}`,
      };
    case 'move': {
      const { id, kind, by, instance, text, holds } = fact.move;
      return { kind, who: by.name, instance, items: [id, ...holds], summary: moveDid(fact.move) + said(text) };
    }
    case 'settle': {
      const parts = reportParts(fact.report)
        .filter(({ part }) => part !== 'frozen')
        .map(({ label, commands }) => `${label}: ${commands.join(', ')}`);
      return { ...base, items: [fact.move], summary: ['confirmed the move', ...parts].join('; ') };
    }
    case 'resolve':
      return { ...base, items: fact.moves, summary: `${fact.how} it on ${machine}${said(fact.text)}` };
    case 'release':
      return {
        ...base,
        kind: 'claim',
        items: fact.holds,
        summary: `released ${count(fact.holds.length, 'hold')} on ${machine} alone${extentOf(fact)}`,
      };
    case 'uphold':
      return { ...base, items: [fact.move ?? [], fact.holds].flat(), summary: `upheld it${said(fact.text)}` };
    case 'refusal':
      return { ...base, instance: fact.instance, items: fact.holds, summary: fact.recognised };
    case 'admit':
      return { ...base, instance: fact.instance, items: [fact.hold], summary: `let through: ${fact.recognised}` };
    case 'launch':
      return { ...base, instance: fact.instance.id, summary: `started ${fact.instance.agent}` };
    case 'end':
      return {
        ...base,
        instance: fact.instance,
        summary: [
          'ended',
          fact.stoppedBy ? `stopped by ${fact.stoppedBy}` : fact.endedBy && `by ${fact.endedBy}`,
          fact.exit,
        ]
          .filter(Boolean)
          .join(', '),
      };
    case 'delivered':
      return { ...base, items: fact.moves, summary: 'told the agent' };
    case 'state':
      if (fact.leeway)
        return {
          ...base,
          kind: 'refund',
          items: [fact.leeway.hold],
          summary: 'gave the pass back, since the attempt failed',
        };
      return {
        ...base,
        summary: states
          .map(({ state, question, asks }) => {
            if (asks?.length) return `has an attempt that waits: ${asks.at(-1)?.attempt}`;
            return question ? `waits in its terminal: ${question}` : `is ${state}`;
          })
          .join(', '),
      };
  }
}
