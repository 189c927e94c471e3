// How a person names a hold: to place it, or to put it in the place of another.
import type { VNode } from 'preact';
import { LIMITS } from '../../../client/hub/limits.ts';
import type { TeamHold } from '../../../client/hub/views.ts';
import type { HoldSpec } from '../../../model/hold.ts';
import { specOf, type Terms, termsOf } from '../../../model/hold-terms.ts';
import { EXCEPTION_KINDS, type HoldKind } from '../../../model/kinds.ts';
import { holdName } from '../../../model/phrases.ts';
import { Acting, Button, capitalised, Field, Fold, Form, Segments, VERBATIM } from '../parts/controls.tsx';
import { Code } from '../parts/text.tsx';
import { go, itemAddress } from '../state/address.ts';
import { subjectOf } from '../state/api.ts';
import { callSignedIn } from '../state/sign-in.ts';
import { forgetDrafts, useDraft } from '../state/storage.ts';

type Name = Pick<TeamHold, 'kind' | 'value'>;

/** Fields that are kept as drafts, and what they say. */
interface Drafted<Value> {
  value: Value;
  fields: VNode;
}

const HINTS: Record<HoldKind, string> = {
  command: 'Such as git push origin main',
  path: 'Changes to it are held. Such as migrations/**',
  read: 'Reading it is held. Such as .env',
  host: 'Such as api.example.com',
  tool: 'Such as mcp__github__merge_pull_request',
};

const EXCEPTIONS = { command: 'npm run dev', path: '.venv', host: 'github.com' };

export function useHoldName(draft: string, label: string, initial: HoldKind = 'command'): Drafted<Name> {
  const [chosen, choose] = useDraft(`${draft} kind`);
  const text = useDraft(`${draft} name`);
  const kind = (chosen || initial) as HoldKind;
  return {
    value: { kind, value: text[0].trim() },
    fields: (
      <>
        <Segments label="Kind" state={[kind, choose]} options={capitalised(Object.keys(HINTS))} />
        <Field
          label={label}
          text={text}
          class="mono"
          required
          maxLength={LIMITS.textLength}
          hint={HINTS[kind]}
          {...VERBATIM}
        />
      </>
    ),
  };
}

export function useTerms(draft: string): Drafted<Terms> {
  const [asks, setAsks] = useDraft(`${draft} ask`);
  const lists = EXCEPTION_KINDS.map((kind) => ({ kind, text: useDraft(`${draft} except ${kind}`) }));
  const except = lists.flatMap(({ kind, text }) =>
    text[0].split('\n').flatMap((line) => (line.trim() ? { kind, value: line.trim() } : [])),
  );
  return {
    value: termsOf({ except, ask: asks !== '' }),
    fields: (
      <>
        <Segments
          label="At an attempt"
          state={[asks, setAsks]}
          options={[
            ['', 'Refuse at once'],
            ['ask', 'Ask a person'],
          ]}
        />
        <Fold summary="Exceptions" hasText={except.length > 0}>
          <div class="stack">
            {lists.map(({ kind, text }) => (
              <Field
                label={`Except these ${kind}s`}
                hint={`One on each line, such as ${EXCEPTIONS[kind]}`}
                text={text}
                rows={2}
                class="mono"
                {...VERBATIM}
              />
            ))}
          </div>
        </Fold>
      </>
    ),
  };
}

/** Goes to the new hold. It keeps all of the old one that `changes` does not name. */
async function replaceHold(purpose: string, hold: TeamHold, changes: Partial<HoldSpec>): Promise<void> {
  const placed = await callSignedIn(purpose, 'POST /v1/replace', { ...subjectOf(hold), ...specOf(hold), ...changes });
  forgetDrafts(`${hold.project} ${hold.id} `);
  go(itemAddress(placed));
}

/** The exceptions that would have let the latest refused attempt through. */
export function Offers({ hold }: { hold: TeamHold }): VNode[] {
  const { except = [], offers = [] } = hold;
  return offers.map((offer) => (
    <Button look="option" does={() => replaceHold('add this exception', hold, { except: [...except, offer] })}>
      Keep holding <Code of={holdName(hold)} />, except <Code of={holdName(offer)} />
    </Button>
  ));
}

export function Repair({ hold }: { hold: TeamHold }): VNode {
  const name = useHoldName(`${hold.project} ${hold.id}`, 'Hold this instead', hold.kind);
  const replace = (by: Name): Promise<void> => replaceHold('replace this hold', hold, by);
  return (
    <Acting>
      {hold.reading?.suggestions?.map((each) => (
        <Button look="option" does={() => replace(each)}>
          Hold <Code of={holdName(each)} /> instead
        </Button>
      ))}
      <Fold summary="Repair it in your own words" hasText={name.value.value !== ''}>
        <Form verb="Replace" does={() => replace(name.value)}>
          {name.fields}
        </Form>
      </Fold>
    </Acting>
  );
}
