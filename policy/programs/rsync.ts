import { posix } from 'node:path';
import type { Word } from '../../parser/types.ts';
import type { PlainEffect, Target } from '../grammar/action.ts';
import { defineGrammar, effectsOn, type Finish, withTargets } from '../grammar/engine.ts';
import type { CommandLine } from '../grammar/line.ts';
import { isOn } from '../grammar/options.ts';
import { hostName, isFolder, pathTarget, unknownWord } from '../grammar/targets.ts';
import { inside, writtenBy } from '../grammar/transfer.ts';
import { known, spells, startOf } from '../grammar/words.ts';

const REMOTE = /^(?:rsync:\/\/(?:[^@/]*@)?([^/]+)\/|(?:[^@/:]*@)?(\[[^\]]*\]|[^/:]+):(:?))(.*)$/s;
/** With these, a file may land anywhere below the last operand. */
const KEEPS_PATHS = ['--files-from', '--relative'];
/** With these, which files change cannot be told from the words. */
const SELECTIVE = ['--exclude', '--ignore-existing', '--existing', '--update', ...KEEPS_PATHS];

function place(line: CommandLine, word: Word, deep: boolean): Target {
  const [, server, host = server, module, path = ''] = REMOTE.exec(startOf(word)) ?? [];
  if (host === undefined) return pathTarget(line, word, { deep });
  if (!word.known) return unknownWord(word.source);
  const plain = posix.normalize(path.replace(/^~(?:\/|$)/, '')).replace(/(.)\/$/, '$1');
  const root = server || module ? '::' : plain.startsWith('/') ? ':' : ':~/';
  const value = `${hostName(host)}${root}${plain}`.replace(/\/\.$/, '');
  return { kind: 'name', value, deep };
}

const finish: Finish = (line, action) => {
  const { options } = line;
  const [to, sources] = [options.operands.at(-1), options.operands.slice(0, -1)];
  if (!to) return {};
  if (sources.length === 0) {
    // Alone, an operand is only listed. As a hold it names where nothing may be sent.
    if (line.purpose === 'hold') return { actions: [withTargets(action, { destination: place(line, to, true) })] };
    return { actions: [{ ...action, inert: action.inert || to.known || !to.splits }] };
  }
  const isSelective = isOn(options, ...SELECTIVE);
  const effects: PlainEffect[] = [];
  const possibleEffects: PlainEffect[] = [];
  const actions = sources.map((from) => {
    const isContents = spells(from, /(?:^\.|\/\.?)$/);
    const isTree = isContents || isFolder(line, from);
    const isInto = isTree || sources.length > 1 || isFolder(line, to) || spells(to, /[/:]$/);
    const source = place(line, from, isTree);
    const folder = to.known && to.text.endsWith(':') ? { ...to, text: `${to.text}.` } : to;
    const destination = place(line, isInto && !isContents ? inside(folder, from) : to, isTree);
    // Stored holds have `destination` with the host left in the name, as in `./web:src`, so that stays as it is.
    const name = from.known ? known(REMOTE.exec(from.text)?.[4] ?? from.text) : from;
    const landing = isInto && !isContents && !isOn(options, ...KEEPS_PATHS) ? inside(folder, name) : to;
    const reached = [place(line, landing, isTree)];
    if (!isSelective) effects.push(...writtenBy(line.world, source, destination));
    if (isSelective || source.kind !== 'path') possibleEffects.push(...effectsOn('write', reached));
    if (isOn(options, '--delete')) possibleEffects.push(...effectsOn('delete', reached));
    if (isOn(options, '--remove-source-files'))
      (isSelective ? possibleEffects : effects).push(...effectsOn('delete', [source]));
    // What `--delete` removes is lost whichever folder is sent.
    const anySource = line.purpose === 'hold' && action.qualifiers.includes('delete');
    return withTargets(action, { source: anySource ? undefined : source, destination });
  });
  return { actions, effects, possibleEffects };
};

export const rsync = defineGrammar({
  name: 'rsync',
  syntax: { negation: true },
  options: `--dry-run|-n --list-only --only-write-batch= --version|-V --remove-source-files --update|-u --relative|-R
    --delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded --ignore-existing
    --exclude|--exclude-from|--filter|-f= --existing --files-from= --include= --include-from= --info= --debug= --stderr=
    --backup-dir= --suffix= --chmod= --checksum-choice|--cc= --block-size|-B= --rsh|-e= --rsync-path= --max-delete=
    --max-size= --min-size= --max-alloc= --partial-dir= --usermap= --groupmap= --chown= --timeout= --contimeout=
    --modify-window|-@= --temp-dir|-T= --compare-dest= --copy-dest= --link-dest= --compress-choice|--zc= --copy-as=
    --compress-level|--zl= --skip-compress= --address= --port= --sockopts= --outbuf= --remote-option|-M= --out-format=
    --log-file= --log-file-format= --password-file= --early-input= --bwlimit= --stop-after= --stop-at= --write-batch=
    --read-batch= --protocol= --iconv= --checksum-seed=`,
  qualifiers: { delete: '--delete' },
  inert: ['--dry-run', '--list-only', '--only-write-batch'],
  finish,
  examples: [
    {
      hold: 'rsync -a build/ web:/srv/www',
      matches: [
        'rsync -avz -e "ssh -p 22" --delete ./build/ deploy@WEB:/srv/www/',
        'rsync -r to-build/. web:/srv//www',
        'rsync build/a.o web:/srv/www/',
      ],
      differs: [
        'rsync -avn build/ web:/srv/www',
        'rsync -a build/ web:/srv/www-test',
        'rsync -a build/ stage:/srv/www',
        'rsync -a web:/srv/www/ build/',
        'rsync web:/srv/www',
      ],
      unknownWord: ['rsync -a build/ "$HOST:/srv/www"'],
    },
    {
      hold: 'rsync -a --delete src/ build/',
      matches: ['rsync -r --delete-after empty/ build'],
      differs: ['rsync -a src/ build/', 'rsync -a --delete --exclude build src/ copy'],
    },
    { hold: 'rsync web:', matches: ['rsync -a build web:', 'rsync x web:~/y'], differs: ['rsync x ./web:'] },
  ],
});
