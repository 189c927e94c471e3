// Small programs that write or make the files that they are given.
import type { Word } from '../../parser/types.ts';
import type { Action, Reading, Target } from '../grammar/action.ts';
import { defineGrammar, effectsOn, type Finish, withTargets } from '../grammar/engine.ts';
import type { CommandLine } from '../grammar/line.ts';
import { isOn } from '../grammar/options.ts';
import { factsAt, pathTarget } from '../grammar/targets.ts';
import { inside, transfers } from '../grammar/transfer.ts';
import { known } from '../grammar/words.ts';

const syntax = { abbreviations: true };

export const tee = defineGrammar({
  name: 'tee',
  syntax,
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
  name: 'truncate',
  syntax,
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

/** A hold on making a file leaves other writes to it free, so only an attempt has effects. */
function making(line: CommandLine, action: Action, made: Word[], writes: (word: Word) => boolean): Partial<Reading> {
  // Of these programs, only touch acts on what a link leads to.
  const follow = line.call.program === 'touch';
  const paths = (words: Word[]): Target[] => words.map((word) => pathTarget(line, word, { follow }));
  const effects = line.purpose === 'hold' ? [] : effectsOn('write', paths(made.filter(writes)));
  return { actions: [withTargets(action, { path: paths(made) })], effects };
}

const makingFolders: Finish = (line, action) =>
  making(line, action, line.options.operands, (word) => !factsAt(line, word, false));

export const touch = defineGrammar({
  name: 'touch',
  syntax,
  options: '-a --no-create|-c --date|-d= -f --no-dereference|-h -m --reference|-r= -t= --time=',
  finish(line, action) {
    const creates = !isOn(line.options, '--no-create', '--no-dereference');
    return making(line, action, line.options.operands, () => creates);
  },
  examples: [{ hold: 'touch NOTES.md', matches: ['touch -d now a ./NOTES.md'], differs: ['touch -r NOTES.md a'] }],
});

export const mkdir = defineGrammar({
  name: 'mkdir',
  syntax,
  options: '--mode|-m= --parents|-p --verbose|-v -Z --context=?',
  finish: makingFolders,
  examples: [{ hold: 'mkdir -p new', matches: ['cd src && mkdir ../new'], differs: ['mkdir -m new other'] }],
});

const PLACING = '--backup=? -b --suffix|-S= --target-directory|-t= --no-target-directory|-T --verbose|-v';

export const ln = defineGrammar({
  name: 'ln',
  syntax,
  options: `${PLACING} --directory|-d|-F --force|-f --interactive|-i --logical|-L --no-dereference|-n --physical|-P
    --relative|-r --symbolic|-s`,
  finish(line, action) {
    const { options } = line;
    const last = options.operands.length === 2 ? options.operands[1] : undefined;
    const isLink = last && factsAt(line, last, false)?.kind === 'link';
    const links =
      isLink && isOn(options, '--no-dereference')
        ? [last]
        : transfers(line).map(({ from, to }) => to ?? inside(known('.'), from));
    const replaces = isOn(options, '--force', '--interactive', '--backup', '-b');
    return making(line, action, links, (word) => replaces || !factsAt(line, word, false));
  },
  examples: [
    {
      hold: 'ln -sfn build to-build',
      matches: ['ln -sfT src to-build'],
      differs: ['ln -sf src to-build', 'ln -s to-build a'],
    },
  ],
});

export const install = defineGrammar({
  name: 'install',
  syntax,
  options: `${PLACING} -c --compare|-C --directory|-d -D --group|-g= --mode|-m= --owner|-o= --preserve-timestamps|-p
    --strip|-s --strip-program= --preserve-context -Z --context=?`,
  finish(line, action) {
    if (isOn(line.options, '--directory')) return makingFolders(line, action);
    const copies = transfers(line).flatMap(({ to }) => to ?? []);
    return making(line, action, copies, () => true);
  },
  examples: [
    {
      hold: 'install NOTES.md build',
      matches: ['install -m 644 -t to-build NOTES.md'],
      differs: ['install NOTES.md src'],
    },
  ],
});
