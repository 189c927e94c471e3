// Records a command, and walks what runs inside it.
import { MAX_WRAPPERS } from '../limits.ts';
import type { Statement } from '../syntax/nodes.ts';
import { placeOf } from '../syntax/source.ts';
import type { Invocation, Word } from '../types.ts';
import type { Shell, Status } from './shell.ts';
import type { Variable } from './state.ts';

const MAX_RECURSION = 3;

export function record(argv: Word[], shell: Shell, details: Partial<Invocation> = {}): Invocation {
  const { frame, state, walk } = shell;
  walk.budget.check();
  const invocation: Invocation = {
    argv,
    cwd: shell.seesLocalFiles ? state.cwd : undefined,
    env: state.environment(),
    redirects: [],
    stdin: shell.stdin,
    path: shell.path,
    place: placeOf(walk.span),
    role: 'program',
    downstream: frame.downstream,
    inProcess: false,
    ...(frame.elsewhere && { elsewhere: frame.elsewhere }),
    ...(frame.repeats && { repeats: true }),
    children: [],
    ...details,
  };
  frame.into.push(invocation);
  return invocation;
}

/** Walks what an invocation starts. `body` names a function or script, which may start itself. */
export function inside(invocation: Invocation, shell: Shell, work: () => Status, body?: Statement | string): Status {
  const { active, span } = shell.walk;
  const wrappers = shell.frame.wrappers + 1;
  if (body !== undefined && active.filter((other) => other === body).length >= MAX_RECURSION)
    return shell.unread('a function or script keeps calling itself');
  if (wrappers > MAX_WRAPPERS) return shell.unread(`wrappers are nested over ${MAX_WRAPPERS} deep`);
  active.push(body);
  const status = shell.within({ into: invocation.children, within: invocation, wrappers }, work);
  active.pop();
  shell.walk.span = span;
  return status;
}

/** As `inside`, for an invocation that does nothing but start what `work` walks. */
export function wrapping(invocation: Invocation, shell: Shell, work: () => Status): Status {
  invocation.role = 'wrapper';
  return inside(invocation, shell, work);
}

export function restore(saved: Map<string, Variable | undefined>, { state }: Shell): void {
  for (const [name, variable] of saved) {
    if (variable) state.variables.set(name, variable);
    else state.variables.delete(name);
  }
}

/** Walks a function or a sourced script, which `return` ends. Only a function has `shadowed` variables. */
export function call(
  args: Word[] | undefined,
  shell: Shell,
  work: () => Status,
  shadowed?: Map<string, Variable | undefined>,
): Status {
  const { positionals } = shell.state;
  const frame = { returns: [], shadowed };
  if (args) shell.state.positionals = [...positionals.slice(0, 1), ...args];
  return shell.rejoining(() => {
    shell.calls.push(frame);
    // A function cannot break its caller's loop.
    const loops = shadowed ? shell.loops.splice(0) : [];
    const status = work();
    shell.loops.push(...loops);
    shell.calls.pop();
    const ways = frame.returns.length + (shell.state.dead ? 0 : 1);
    shell.land(frame.returns);
    if (args) shell.state.positionals = positionals;
    if (shadowed) restore(shadowed, shell);
    return ways > 1 ? 'undecided' : status;
  });
}
