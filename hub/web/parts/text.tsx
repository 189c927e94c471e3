// Other people's and agents' text. All of it reaches the page through here, or through `visible`.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { ago } from '../../../model/phrases.ts';
import { type Who, whoName } from '../../../model/who.ts';
import { count } from '../../../platform/pure/text.ts';
import { moment, shortProject, visible } from '../words.ts';
import { Icon, type IconName } from './icon.tsx';

const FOLDED_LENGTH = 1200;
const FOLDED_LINES = 15;

export const Text = ({ of }: { of: string }): VNode => <bdi>{visible(of)}</bdi>;

export const Code = ({ of }: { of: string }): VNode => <code>{visible(of)}</code>;

export const Paragraphs = ({ of }: { of: string[] }): VNode[] => of.map((text) => <p>{visible(text)}</p>);

/** Whole, with its line breaks. A long one is folded, and says how much is left. */
export function Long({ of, as: Tag }: { of: string; as: 'blockquote' | 'pre' }): VNode {
  const [isOpen, setIsOpen] = useState(false);
  const end = isOpen ? of.length : Math.min(FOLDED_LENGTH, of.split('\n', FOLDED_LINES).join('\n').length);
  return (
    <>
      <Tag dir={Tag === 'pre' ? 'ltr' : 'auto'}>{visible(of.slice(0, end))}</Tag>
      {of.trimEnd().length > end && (
        <button type="button" class="link" onClick={() => setIsOpen(true)}>
          Show {count(of.length - end, 'more character')}
        </button>
      )}
    </>
  );
}

/** A message of the hub or a machine, which puts commands in backticks. */
export function Message({ of }: { of: string }): VNode {
  return <>{of.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <Code of={part} /> : visible(part)))}</>;
}

export const Age = ({ at }: { at: string }): VNode => (
  <time dateTime={at} title={moment(at)}>
    {ago(at)}
  </time>
);

export function Origin(where: { project?: string; agent?: Who; machine?: string; who?: string }): VNode {
  const { agent, machine } = where;
  const facts: [IconName, string, string | undefined][] = [
    ['project', 'Project', where.project && shortProject(where.project)],
    ['agent', 'Agent', agent && whoName(agent.machine === machine ? { ...agent, machine: undefined } : agent)],
    ['machine', 'Machine', machine],
    ['person', 'By', where.who],
  ];
  return (
    <small class="place">
      {facts.map(
        ([icon, label, text]) =>
          text && (
            <span class="inline" title={label === 'Project' ? where.project : label}>
              <Icon name={icon} />
              <span class="unseen">{label}: </span>
              <Text of={text} />
            </span>
          ),
      )}
    </small>
  );
}
