// Small programs that write or make the files that they are given.
import type { Word } from '../../parser/types.ts';
import type { Action, Reading, Target } from '../grammar/action.ts';
import { defineGrammar, effectsOn, withTargets } from '../grammar/engine.ts';
import type { Line } from '../grammar/line.ts';
import { isOn } from '../grammar/options.ts';
import { factsAt, pathOf, pathTarget } from '../grammar/targets.ts';
import { inside, transfers } from '../grammar/transfer.ts';
import { known } from '../grammar/words.ts';

const shared = { version: 1, syntax: { abbreviations: true } } as const;

export const tee = defineGrammar({
  ...shared,
  name: 'tee',
  programs: ['tee'],
  options: '--append|-a --ignore-interrupts|-i -p --output-error=?',
  targets: { path: { operandsFrom: 1, as: 'path', effect: 'write' } },
  examples: [
    {
      hold: 'tee config/prod.yml',
      matches: ['tee -a log ./config/prod.yml', 'cd config && tee prod.yml'],
      differs: ['tee copy < config/prod.yml', 'tee', 'tee --help config/prod.yml'],
    },
  ],
});

export const truncate = defineGrammar({
  ...shared,
  name: 'truncate',
  programs: ['truncate'],
  options: '--no-create|-c --io-blocks|-o --reference|-r= --size|-s=',
  targets: { path: { operandsFrom: 1, as: 'path', effect: 'write' } },
  examples: [
    {
      hold: 'truncate -s 0 build/a.o',
      matches: ['truncate --size=0 ./build/a.o', 'truncate -cs0 x to-build/a.o', 'truncate -s -1 build/a.o'],
      differs: ['truncate -r build/a.o x', 'truncate -s 0 build/b.o'],
      unknownWord: ['truncate -s 0 "$LOG"'],
    },
  ],
});

function exists(line: Line, word: Word): boolean {
  const path = pathOf(line, word, false);
  return path !== undefined && line.world.lstat(path) !== undefined;
}

/** A hold on making a file leaves other writes to it free, so only an attempt has effects. */
function making(line: Line, action: Action, named: Word[], changed: Word[], follow: boolean): Partial<Reading> {
  const paths = (words: Word[]): Target[] => words.map((word) => pathTarget(line, word, { follow }));
  const effects = line.purpose === 'hold' ? [] : effectsOn('write', paths(changed));
  return { actions: [withTargets(action, { path: paths(named) })], effects };
}

function makingFolders(line: Line, action: Action): Partial<Reading> {
  const { operands } = line.options;
  return making(
    line,
    action,
    operands,
    operands.filter((word) => !exists(line, word)),
    false,
  );
}

export const touch = defineGrammar(
  {
    ...shared,
    name: 'touch',
    programs: ['touch'],
    options: '-a --no-create|-c --date|-d= -f --no-dereference|-h -m --reference|-r= -t= --time=',
    examples: [{ hold: 'touch NOTES.md', matches: ['touch -d now a ./NOTES.md'], differs: ['touch -r NOTES.md a'] }],
  },
  {
    finish(line, action): Partial<Reading> {
      const { operands } = line.options;
      return making(
        line,
        action,
        operands,
        isOn(line.options, '--no-create', '--no-dereference') ? [] : operands,
        true,
      );
    },
  },
);

export const mkdir = defineGrammar(
  {
    ...shared,
    name: 'mkdir',
    programs: ['mkdir'],
    options: '--mode|-m= --parents|-p --verbose|-v -Z --context=?',
    examples: [{ hold: 'mkdir -p new', matches: ['cd src && mkdir ../new'], differs: ['mkdir -m new other'] }],
  },
  { finish: makingFolders },
);

const PLACING = '--backup=? -b --suffix|-S= --target-directory|-t= --no-target-directory|-T --verbose|-v';

export const ln = defineGrammar(
  {
    ...shared,
    name: 'ln',
    programs: ['ln'],
    options: `${PLACING} --directory|-d|-F --force|-f --interactive|-i --logical|-L --no-dereference|-n --physical|-P
      --relative|-r --symbolic|-s`,
    examples: [
      {
        hold: 'ln -sfn build to-build',
        matches: ['ln -sfT src to-build'],
        differs: ['ln -sf src to-build', 'ln -s to-build a'],
      },
    ],
  },
  {
    finish(line, action): Partial<Reading> {
      const { options } = line;
      const last = options.operands.length === 2 ? options.operands[1] : undefined;
      const isLink = last && factsAt(line, last, false)?.kind === 'link';
      const links =
        isLink && isOn(options, '--no-dereference')
          ? [last]
          : transfers(line).map(({ from, to }) => to ?? inside(known('.'), from));
      const replaces = isOn(options, '--force', '--interactive', '--backup', '-b');
      return making(
        line,
        action,
        links,
        links.filter((word) => replaces || !exists(line, word)),
        false,
      );
    },
  },
);

export const install = defineGrammar(
  {
    ...shared,
    name: 'install',
    programs: ['install'],
    options: `${PLACING} -c --compare|-C --directory|-d -D --group|-g= --mode|-m= --owner|-o= --preserve-timestamps|-p
      --strip|-s --strip-program= --preserve-context -Z --context=?`,
    examples: [
      {
        hold: 'install NOTES.md build',
        matches: ['install -m 644 -t to-build NOTES.md'],
        differs: ['install NOTES.md src'],
      },
    ],
  },
  {
    finish(line, action): Partial<Reading> {
      if (isOn(line.options, '--directory')) return makingFolders(line, action);
      const copies = transfers(line).flatMap(({ to }) => to ?? []);
      return making(line, action, copies, copies, false);
    },
  },
);
