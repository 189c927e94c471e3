// A hold: exactly what it stops, and how to put another in its place.
import type { VNode } from 'preact';
import type { TeamHold } from '../../../client/hub/views.ts';
import { holdName, releaseExtent } from '../../../model/phrases.ts';
import { capital } from '../../../platform/pure/text.ts';
import { Acting, Button, capitalised, Field, Form, Segments, VERBATIM } from '../parts/controls.tsx';
import { Badge, Note, type Tone } from '../parts/states.tsx';
import { Code, Long, Message } from '../parts/text.tsx';
import { go, itemAddress } from '../state/address.ts';
import { callSignedIn } from '../state/sign-in.ts';
import { useDraft } from '../state/storage.ts';
import { moment } from '../words.ts';

type Name = Pick<TeamHold, 'kind' | 'value'>;

const EXAMPLES = {
  command: 'git push origin main',
  path: 'migrations/**',
  host: 'api.example.com',
  tool: 'mcp__github__merge_pull_request',
};

const isAhead = (until?: string): boolean => until === undefined || Date.parse(until) > Date.now();

export const hasUnusedPass = ({ pass }: TeamHold): boolean =>
  pass !== undefined && !pass.takenBy && isAhead(pass.until);

/** What has become of each pass and timed release of the hold. Each line names what was released. */
export function releaseLines(hold: TeamHold): string[] {
  const { pass, lifted } = hold;
  return [pass ?? [], lifted ?? []].flat().map(({ by, step, until }) => {
    const name = (step && hold.reading?.steps?.[step - 1]) || holdName(hold);
    if (pass?.takenBy) return `The pass for ${name} was taken by ${pass.takenBy.name}. The hold stays.`;
    if (until && !isAhead(until)) return `The release of ${name} ended at ${moment(until)}, and it is held again.`;
    if (pass) return `${by}'s pass for ${name} is still open.`;
    return `${by} has released ${name}${releaseExtent({ until: until && moment(until) })}.`;
  });
}

/** What the hub has on record. The hold's own page says which machines have confirmed it. */
export function HoldBadge({ hold }: { hold: TeamHold }): VNode {
  const standing = (): [string, Tone] => {
    if (hold.released) return [hold.replacedBy ? 'Replaced' : 'Released', 'grey'];
    if (!hold.reading) return ['Not read yet', 'grey'];
    if (hold.reading.dormant) return ['Dormant', 'red'];
    if (hold.lifted && isAhead(hold.lifted.until)) return [`Released until ${moment(hold.lifted.until)}`, 'green'];
    return hasUnusedPass(hold) ? ['One pass', 'green'] : ['Open', 'amber'];
  };
  const [label, tone] = standing();
  return <Badge tone={tone}>{label}</Badge>;
}

export function Held({ hold, isWhole }: { hold: TeamHold; isWhole?: boolean }): VNode {
  const { reading, value, kind, cwd } = hold;
  const summary = reading?.dormant ? [] : reading?.summary.filter((line) => line !== value);
  const facts: [string, string[] | undefined][] = [
    ['In', cwd && cwd !== '.' ? [cwd] : []],
    ['Read as', reading?.readAs?.map(holdName)],
    ['Holds', summary],
    ['Steps', (reading?.steps?.length ?? 0) > 1 ? reading?.steps?.map((step, index) => `${index + 1}. ${step}`) : []],
    ['Stops', isWhole && reading?.stops ? [reading.stops] : []],
    ['Allows', isWhole && reading?.allows ? [reading.allows] : []],
  ];
  const shown = facts.filter(([, lines]) => lines?.length);
  return (
    <div class="held">
      <p class="label">
        {capital(kind)}
        {hold.replacedBy && ', replaced'}
      </p>
      <Long as="pre" of={value} />
      {shown.length > 0 && (
        <dl>
          {shown.map(([label, lines]) => (
            <div>
              <dt>{label}</dt>
              {lines?.map((line) => (
                <dd>
                  <Message of={line} />
                </dd>
              ))}
            </div>
          ))}
        </dl>
      )}
      {!reading && !hold.released && <Note is="waiting">No machine has said yet how it reads this.</Note>}
      {reading?.dormant && !hold.released && (
        <Note is="warning" title={`This stops nothing yet${reading.whyDormant ? ':' : '.'}`}>
          {reading.whyDormant && <Message of={reading.whyDormant} />}
        </Note>
      )}
      {hold.replacedBy?.map((id) => (
        <a href={itemAddress({ ...hold, id })}>See the hold that replaced it</a>
      ))}
    </div>
  );
}

/** The fields of a hold's name, kept as a draft. */
export function useHoldName(draft: string, label: string): { name: Name; fields: VNode; clear(): void } {
  const [chosen, choose] = useDraft(`${draft} kind`);
  const text = useDraft(`${draft} name`);
  const kind = (chosen || 'command') as Name['kind'];
  return {
    name: { kind, value: text[0].trim() },
    clear() {
      choose('');
      text[1]('');
    },
    fields: (
      <>
        <Segments label="Kind" state={[kind, choose]} options={capitalised(Object.keys(EXAMPLES))} />
        <Field label={label} text={text} class="mono" required hint={`Such as ${EXAMPLES[kind]}`} {...VERBATIM} />
      </>
    ),
  };
}

export function Repair({ hold }: { hold: TeamHold }): VNode {
  const { project, id } = hold;
  const { name, fields, clear } = useHoldName(`${project} ${id}`, 'Hold this instead');
  const replace = async (by: Name): Promise<void> => {
    const after = hold.choice?.id ?? null;
    const placed = await callSignedIn('replace this hold', 'POST /v1/replace', { project, id, after, ...by });
    clear();
    go(itemAddress(placed));
  };
  return (
    <Acting>
      {hold.reading?.suggestions?.map((each) => (
        <Button look="option" does={() => replace(each)}>
          Hold <Code of={holdName(each)} /> instead
        </Button>
      ))}
      <details open={name.value !== '' || undefined}>
        <summary>Repair it in your own words</summary>
        <Form verb="Replace" does={() => replace(name)}>
          {fields}
        </Form>
      </details>
    </Acting>
  );
}
