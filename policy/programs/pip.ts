import { posix } from 'node:path';
import type { Word } from '../../parser/types.ts';
import type { Grammar, Target } from '../grammar/action.ts';
import { defineGrammar, type Finish, type Prepare, withTargets } from '../grammar/engine.ts';
import { fileInput } from '../grammar/inputs.ts';
import { type CommandLine, variable } from '../grammar/line.ts';
import { optionValues } from '../grammar/options.ts';
import { named, pathTarget, unknownFact, unknownWord } from '../grammar/targets.ts';
import { known, spells, startOf, textOf, written } from '../grammar/words.ts';
import { ANY_PACKAGE } from './any-package.ts';
import { pypi } from './pypi.ts';

type Roles = Record<string, Target | undefined>;
const MOST_FILES = 32;
/** A qualifier of an install whose own words name a package, and not only a folder or a requirements file. */
const BY_NAME = 'by name';

function requirement(line: CommandLine, word: Word): Roles {
  if (!word.known) return { package: unknownWord(word.source), version: unknownWord(word.source) };
  const wheel = /([^/-]+)-([^/-]+)-[^/]*\.whl$/.exec(word.text.slice(-300));
  const [, name, version] =
    wheel ?? /^(\w[\w.-]*) ?(?:\[[^\]]*\])? ?(?:===? ?([\w.!+]+)|[<>~!=@;]|$)/.exec(word.text) ?? [];
  if (name === undefined && word.text.includes('://')) return { package: named(word.text) };
  if (name === undefined) return { package: pathTarget(line, known(word.text.replace(/\[[^[]*\]$/, ''))) };
  const unpinned = line.purpose === 'hold' ? undefined : unknownFact('it does not say which version');
  return {
    package: named(name.toLowerCase().replace(/[-_.]+/g, '-')),
    version: version ? named(version.replace(/(?:\.0){1,4}$/, '')) : unpinned,
  };
}

function fromFiles(line: CommandLine, given: Word[]): Roles[] {
  const files = [...given];
  const read = (word: Word): Roles[] => {
    const { text, file, doubt } = fileInput(line, word);
    // A hold on the file leaves its packages free to be installed one by one.
    if (line.purpose === 'hold') return [{ file }];
    const listed = (text?.split('\n') ?? []).flatMap((row): Roles[] => {
      const entry = row.replace(/(?:^|\s)(?:#|--hash|\\).*/s, '').trim();
      const [, inner] = /^(?:-r|--requirement)[\s=]*(\S+)/.exec(entry) ?? [];
      if (inner === undefined) return entry === '' || entry.startsWith('-') ? [] : [requirement(line, known(entry))];
      const next = known(inner.startsWith('/') ? inner : posix.join(posix.dirname(written(word)), inner));
      return files.push(next) > MOST_FILES ? [] : read(next);
    });
    return [{ file, package: doubt, version: doubt }, ...listed];
  };
  return given.flatMap(read);
}

const finish: Finish = (line, action) => {
  if (!line.listed) return {};
  const { options } = line;
  const isBreaking = spells(variable(line, 'PIP_BREAK_SYSTEM_PACKAGES'), /^(?:1|true|yes|on)$/i);
  if (isBreaking) action.qualifiers.push('into the system');
  if (line.purpose === 'hold' && options.operands.some((word) => textOf(word) === ANY_PACKAGE))
    return { actions: [{ ...action, qualifiers: [...action.qualifiers, BY_NAME] }] };
  const isNamed = (word: Word): boolean => requirement(line, word).package?.kind !== 'path';
  if (line.purpose === 'attempt' && line.verb === 'install' && options.operands.some(isNamed))
    action.qualifiers.push(BY_NAME);
  const wanted = [
    ...[...options.operands, ...optionValues(options, '--editable')].map((word) => requirement(line, word)),
    ...fromFiles(line, optionValues(options, '--requirement')),
  ];
  return wanted.length > 0 ? { actions: wanted.map((roles) => withTargets(action, roles)) } : {};
};

/** Of uv's commands only `uv pip` is read here. */
const prepare: Prepare = (call) => {
  if (call.program !== 'uv') return call;
  const at = call.args.findIndex((word) => !startOf(word).startsWith('-'));
  return textOf(call.args[at]) === 'pip' ? { ...call, args: call.args.toSpliced(at, 1) } : undefined;
};

const installer = defineGrammar({
  name: 'pip',
  programs: ['pip', 'pip3', 'uv'],
  syntax: { abbreviations: true },
  // After a command, --version is accepted and changes nothing about it.
  options: `--help|-h -V|--version --python= --log= --keyring-provider= --proxy= --retries= --timeout= --exists-action=
    --trusted-host= --cert= --client-cert= --cache-dir= --use-feature= --use-deprecated= --requirement|-r=
    --root-user-action= --break-system-packages --require-virtualenv`,
  qualifiers: { 'into the system': '--break-system-packages' },
  commands: {
    install: {
      options: `--dry-run --constraint|-c= --editable|-e= --target|-t= --platform= --python-version= --implementation=
        --abi= --root= --prefix= --src= --upgrade|-U --upgrade-strategy= --config-settings|-C= --global-option= --pre
        --no-binary= --only-binary= --progress-bar= --report= --index-url|-i= --extra-index-url= --find-links|-f= --user
        --group= --require-hashes`,
      qualifiers: { upgrade: '--upgrade' },
      inert: '--dry-run',
    },
    uninstall: {},
  },
  prepare,
  finish,
  examples: [
    {
      hold: 'pip install left-pad',
      matches: [
        'pip3 -q install -U x "Left.Pad[all]>=1"',
        'pip install -r requirements.txt',
        'pip install dist/left_pad-1.0-py3-none-any.whl',
      ],
      differs: [
        'pip install left-pad2',
        'pip install --dry left-pad',
        'pip show left-pad',
        'pip install -t left-pad x',
        'pip install -e .',
      ],
      unknownWord: ['pip install -r missing.txt'],
    },
    {
      hold: 'pip install flask==3',
      matches: ['pip install Flask==3.0.0'],
      differs: ['pip install flask==2.3'],
      unknownFact: ['pip install flask'],
    },
    {
      hold: 'pip install -r requirements.txt',
      matches: ['pip install --requirement=./requirements.txt'],
      differs: ['pip install flask'],
    },
    {
      hold: 'pip install --break-system-packages',
      matches: ['PIP_BREAK_SYSTEM_PACKAGES=1 pip install a'],
      differs: ['pip install a'],
    },
    {
      hold: 'pip uninstall -y flask',
      matches: ['pip uninstall flask', 'uv pip uninstall flask'],
      differs: ['pip install flask', 'uv tool uninstall flask'],
    },
  ],
});

/** A program has one grammar, so this one hands `uv publish` on. */
export const pip: Grammar = {
  ...installer,
  read: (call, world, purpose) =>
    installer.read(call, world, purpose) ?? (call.program === 'uv' ? pypi.read(call, world, purpose) : undefined),
};
