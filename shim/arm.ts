import { Failure } from '../platform/failure.ts';
import { armMarks, type Honor, type Offer } from '../platform/pure/arms.ts';

const LONGEST_LABEL = 200;

export interface ArmOptions {
  /** For a comparison: what the agent is offered. Anything but `tools` is weaker. */
  offer?: Offer;
  /** For a comparison: how the agent's own moves are honored. Anything but `full` is weaker. */
  honor?: Honor;
  /** A name to group runs by, in `report`. */
  label?: string;
  /** False leaves the standing grant out. True gives an accepted grant also where it does not stand, as in the full arm. */
  wellness?: boolean;
}

/** Throws for options with which an arm would not be what it says. */
export function checkArm({ offer, honor = 'full', label, wellness }: ArmOptions, hasGate: boolean): void {
  if (label !== undefined && (label.trim() === '' || label.length > LONGEST_LABEL))
    throw new Failure(`--label needs 1 to ${LONGEST_LABEL} characters; give such a text, or leave it out`, 'usage');
  if (honor !== 'full' && !hasGate)
    throw new Failure(
      `--honor ${honor} needs the gate to count what it lets through; run it on Linux, without --enforce`,
      'usage',
    );
  if (wellness && armMarks({ offer, honor }).length > 0)
    throw new Failure('a weaker arm would not keep what the grant promises; leave out --wellness or the arm', 'usage');
}
