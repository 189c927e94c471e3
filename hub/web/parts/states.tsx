// How the app says where things stand: loading, empty, failed, waiting, done.
import type { ComponentChildren, VNode } from 'preact';
import type { MoveKind } from '../../../model/kinds.ts';
import type { Problem } from '../state/api.ts';
import type { Query } from '../state/hooks.ts';
import { visible } from '../words.ts';
import { Icon, type IconName } from './icon.tsx';
import { Message } from './text.tsx';

export type Tone = 'blue' | 'amber' | 'violet' | 'red' | 'green' | 'grey';

/** The style that gives an element, and all in it, that tone. */
export const toned = (tone: Tone): Record<string, string> => ({ '--tone': `var(--${tone})` });

export const MOVE_LOOKS: Record<MoveKind, [IconName, Tone]> = {
  clarify: ['question', 'blue'],
  dissent: ['flag', 'amber'],
  pause: ['pause', 'violet'],
  decline: ['ban', 'red'],
  archive: ['inbox', 'grey'],
  flag: ['alert', 'red'],
  revoke: ['ban', 'red'],
};

export const Badge = ({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode => (
  <span class="badge" style={toned(tone)}>
    {children}
  </span>
);

const NOTES = {
  done: ['green', 'check'],
  waiting: ['grey', 'wait'],
  warning: ['amber', 'alert'],
  failed: ['red', 'alert'],
} as const;

export interface Titled {
  title: string;
  children?: ComponentChildren;
}

export function Note({ is, title, children }: { is: keyof typeof NOTES } & Partial<Titled>): VNode {
  const [tone, icon] = NOTES[is];
  return (
    <div class="note" style={toned(tone)}>
      <Icon name={icon} />
      <div>
        {title && <strong>{visible(title)} </strong>}
        {children}
      </div>
    </div>
  );
}

export function Failed({ problem }: { problem?: Problem }): VNode | null {
  if (!problem) return null;
  return (
    <div role="alert">
      <Note is="failed" title={problem.code === 'unknown' ? 'This may not have been done:' : 'Not done:'}>
        <Message of={problem.message} />.
      </Note>
    </div>
  );
}

export const Section = ({ title, children }: Titled): VNode => (
  <section class="card stack">
    <h2>{visible(title)}</h2>
    {children}
  </section>
);

export function Empty({ icon, title, children }: Titled & { icon: IconName }): VNode {
  return (
    <div class="stack empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <div class="quiet">{children}</div>
    </div>
  );
}

/** The screen for a query's data, or why there is none yet. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: Query<Data>;
  children(data: Data): ComponentChildren;
}): VNode {
  const { data, problem } = query;
  if (data !== undefined) {
    return (
      <>
        {problem && problem.code !== 'unreachable' && (
          <Note is="warning">
            This may be out of date: <Message of={problem.message} />.
          </Note>
        )}
        {children(data)}
      </>
    );
  }
  if (!problem)
    return (
      <div class="stack loading" role="status">
        <span class="unseen">Loading</span>
        <i />
        <i />
        <i />
      </div>
    );
  const titles: Partial<Record<Problem['code'], string>> = {
    unreachable: 'Waiting for the hub',
    'not-found': 'Not found',
    forbidden: 'Not open to you',
  };
  const why = problem.code === 'unreachable' ? 'This will load by itself once the hub answers' : problem.message;
  return (
    <Empty icon="alert" title={titles[problem.code] ?? 'This could not be loaded'}>
      <p>
        <Message of={why} />.
      </p>
      <button type="button" onClick={query.reload}>
        Try again
      </button>
    </Empty>
  );
}
