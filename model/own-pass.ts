// A pass that is one instance's own: who gets it, and how several stand side by side. No other instance can use it, so
// no machine takes it at a hub. It ends with its instance.

/** The live instances that a hold has refused. One is `served` once it has got or used a pass since. */
export type RefusedInstances = Record<string, 'waits' | 'served'>;

export interface OwnPass {
  instance: string;
  /** The instance as `whoName` gave it when it got the pass. */
  name: string;
  steps: number[];
}

interface Refusing {
  refusedInstances?: RefusedInstances;
}

export function waitingInstances({ refusedInstances = {} }: Refusing): string[] {
  return Object.keys(refusedInstances).filter((instance) => refusedInstances[instance] === 'waits');
}

/**
 * The one live instance that was refused, or undefined when the pass is for the first attempt. Those that still wait
 * come before those that were served, and a hold that has refused nobody goes by the other holds of its objection.
 */
export function holderOf(hold: Refusing, ofObjection: Refusing[]): string | undefined {
  const refused = ({ refusedInstances = {} }: Refusing): string[] => Object.keys(refusedInstances);
  const groups = [waitingInstances(hold), refused(hold), ofObjection.flatMap(refused)];
  const [first, second] = new Set(groups.find((group) => group.length > 0));
  return second === undefined ? first : undefined;
}

export function served(refused: RefusedInstances | undefined, instance: string): RefusedInstances | undefined {
  return refused?.[instance] ? { ...refused, [instance]: 'served' } : refused;
}

export function withoutInstance(refused: RefusedInstances | undefined, instance: string): RefusedInstances | undefined {
  const others = Object.entries(refused ?? {}).filter(([each]) => each !== instance);
  return others.length > 0 ? Object.fromEntries(others) : undefined;
}

/** What stays of earlier passes beside a new one. Each step is given once, and other instances keep theirs. */
export function besideNew<Pass extends OwnPass>(earlier: Pass[] = [], { instance, steps }: OwnPass): Pass[] {
  return earlier
    .map((pass) =>
      pass.instance === instance ? { ...pass, steps: pass.steps.filter((step) => !steps.includes(step)) } : pass,
    )
    .filter((pass) => pass.steps.length > 0);
}
