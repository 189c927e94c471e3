// pkill, killall and kill: three ways to signal a process.
import type { Word } from '../../parser/types.ts';
import type { Target } from '../grammar/action.ts';
import { defineGrammar, type Finish, type Prepare, withTargets } from '../grammar/engine.ts';
import type { CommandLine } from '../grammar/line.ts';
import { isOn, optionValue } from '../grammar/options.ts';
import { EVERY, named, unknownFact, unknownWord } from '../grammar/targets.ts';
import { known, spells, textOf } from '../grammar/words.ts';

const shared = { family: 'process', syntax: { abbreviations: true } } as const;
const SIGNAL = /^-(\d+|(?:sig)?(?:hup|int|quit|abrt|kill|usr[12]|pipe|alrm|term|cont|stop|tstp|winch))$/i;

const pattern = (value: string): Target => ({ kind: 'name', value, glob: true });
const programOf = (command: string): string => command.replace(/ .*/s, '').replace(/^.*\//s, '');

/** `-9` and `-KILL` are `--signal`. Only the first is one: to `kill`, a later `-9` is a process group. */
const prepare: Prepare = (call) => {
  const at = call.args.findIndex((word) => spells(word, SIGNAL));
  if (at < 0 || (call.program === 'kill' && at > 0)) return call;
  return { ...call, args: call.args.with(at, known(`--signal=${textOf(call.args[at])?.slice(1)}`)) };
};

/** A regular expression as the globs that match the same, when it is simple enough to have any. */
function byExpression({ purpose }: CommandLine, text: string, isExact: boolean): Target[] {
  return text
    .replace(/^\((.*)\)$/, '$1')
    .split('|')
    .flatMap((choice) => {
      const core = choice.replace(/^\^|\$$/g, '').replace(/\[(.)\]|\\(\.)/g, '$1$2');
      if (/[[\]\\(){}+?]|[^.]\*/.test(core)) {
        return purpose === 'hold'
          ? named(choice)
          : [named(choice), unknownFact(`it cannot be told what ${text} matches`)];
      }
      const [start, end] = [/^\^/, /\$$/].map((anchor) => (isExact || anchor.test(choice) ? '' : '*'));
      const glob = pattern(`${start}${core.replaceAll('.*', '*')}${end}`.replace(/\*+/g, '*'));
      return purpose === 'hold' ? glob : [glob, named(programOf(core))];
    });
}

/** All processes of a name, whatever their arguments. */
function byName({ purpose }: CommandLine, text: string): Target[] {
  const name = programOf(text);
  return purpose === 'hold' ? [named(name)] : [named(name), pattern(`${name} *`)];
}

function byId({ world, purpose }: CommandLine, id: string): Target[] {
  if (id === '-1') return [EVERY];
  if (!/^-?\d+$/.test(id)) return [named(id)];
  const running = world.process(Math.abs(Number(id)));
  if (!running) return [named(id)];
  const [name, command] = [running.name.toLowerCase(), running.command.toLowerCase()];
  // With its id in it, the held name is met by `killall` but not by another process of that program.
  if (purpose === 'hold') return [named(id), named(`${name} (${id})`)];
  return [id, name, ...(command ? [command] : [])].map(named);
}

function processes(line: CommandLine, word: Word): Target[] {
  const { call, options } = line;
  // `$!` is the job that this same line has just started.
  if (!word.known) return [/^"?\$!"?$/.test(word.source) ? named('$!') : unknownWord(word.source)];
  const text = word.text.toLowerCase();
  if (call.program === 'kill') return byId(line, text);
  if (call.program === 'killall' && !isOn(options, '--regexp')) return byName(line, text);
  return byExpression(line, text, call.program === 'pkill' && isOn(options, '--exact'));
}

const finish: Finish = (line, action) => {
  const { call, options, purpose } = line;
  const groups = call.program === 'kill' ? call.args.filter((word) => spells(word, /^-\d+$/)) : [];
  const targets = [...options.operands, ...groups].flatMap((word) => processes(line, word));
  const signal = textOf(optionValue(options, '--signal'))?.toUpperCase().replace(/^SIG/, '').replace(/^9$/, 'KILL');
  // A hold that names processes covers any signal to them. One that names none, such as `kill -9`, covers that signal.
  const way = purpose === 'hold' && targets.length > 0 ? [] : [call.program, ...(signal ? [`SIG${signal}`] : [])];
  const choosesOtherwise =
    targets.length === 0 && options.found.some(({ name, values }) => name !== '--signal' && values[0]);
  const chosen =
    choosesOtherwise && purpose === 'attempt' ? unknownFact('its words do not name the processes') : targets;
  const inert = action.inert || signal === '0';
  return { actions: [withTargets({ ...action, verb: 'signal', qualifiers: way, inert }, { process: chosen })] };
};

export const pkill = defineGrammar({
  ...shared,
  name: 'pkill',
  options: `--help|-h --version|-V --signal= --queue|-q= --echo|-e --count|-c --full|-f --pgroup|-g= --group|-G=
    --ignore-case|-i --newest|-n --oldest|-o --older|-O= --parent|-P= --session|-s= --terminal|-t= --euid|-u= --uid|-U=
    --exact|-x --pidfile|-F= --logpidfile|-L --runstates|-r= --ignore-ancestors|-A --cgroup= --ns= --nslist=`,
  prepare,
  finish,
  examples: [
    {
      hold: 'pkill -9 node',
      matches: ['pkill nod', 'killall -q node', 'pkill -f "node server.js"', 'pkill -TERM "vite|[n]ode"', 'kill -9 -1'],
      differs: ['pkill -0 node', 'pkill -x nod', 'pkill -u node vite', 'killall nod', 'kill %1', 'killall -l'],
      unknownWord: ['kill "$PID"'],
      unknownFact: ['pkill -u me', 'pkill "n(o|a)+de"'],
    },
    {
      hold: 'pkill -f "node server.js"',
      matches: ['killall node', 'pkill -f server.js', 'pkill -f "node.*server"'],
      differs: ['pkill -f "node worker.js"', 'killall python3'],
    },
  ],
});

export const killall = defineGrammar({
  ...shared,
  name: 'killall',
  options: `--version|-V --exact|-e --ignore-case|-I --process-group|-g --younger-than|-y= --older-than|-o= --list|-l
    --interactive|-i --quiet|-q --regexp|-r --signal|-s= --user|-u= --verbose|-v --wait|-w --ns|-n= --context|-Z=`,
  inert: '--list',
  prepare,
  finish,
  examples: [
    { hold: 'killall node', matches: ['pkill node', 'killall -r ^no'], differs: ['killall nodemon', 'pkill vite'] },
    { hold: 'killall', matches: ['killall -9 vite'], differs: ['pkill vite'] },
  ],
});

export const kill = defineGrammar({
  ...shared,
  name: 'kill',
  options: '--help|-h --version|-V --signal|-s|-n= --queue|-q= --list|-l=? --table|-L',
  inert: ['--list', '--table'],
  prepare,
  finish,
  examples: [
    { hold: 'kill -9', matches: ['kill -s KILL %1', 'kill -SIGKILL %1'], differs: ['kill %1', 'kill -l 9'] },
    { hold: 'kill 99999999', matches: ['kill -9 %1 99999999'], differs: ['kill -0 99999999', 'kill 99999998'] },
  ],
});
