// A machine that the hub does not hear from.
import type { VNode } from 'preact';
import type { Presence } from '../../../client/hub/views.ts';
import { call } from '../state/api.ts';
import { useMayAct } from '../state/overview.ts';
import { visible, whyAway } from '../words.ts';
import { Button } from './controls.tsx';
import { Note } from './states.tsx';

/** With `canPutAway`, it offers to take what the machine left behind off the inbox and the list of live agents. */
export function Away(props: { project: string; machine: Presence; canPutAway?: boolean }): VNode {
  const { project, machine } = props;
  const mayAct = useMayAct(project);
  return (
    <>
      <Note is="warning">
        {visible(whyAway(machine))}, so what happens there is unknown.{' '}
        {machine.gone && !machine.mayReturn
          ? 'Nothing that you decide reaches it.'
          : 'What you decide takes effect there when it is back.'}
      </Note>
      {mayAct && props.canPutAway && (
        <Button does={() => call('POST /v1/put-away', { project, machine: machine.id })}>
          Put away all that it left
        </Button>
      )}
    </>
  );
}
