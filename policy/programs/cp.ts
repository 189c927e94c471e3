import { defineGrammar, type Finish, withTargets } from '../grammar/engine.ts';
import { isOn } from '../grammar/options.ts';
import { isFolder, pathTarget } from '../grammar/targets.ts';
import { transfers, writtenBy } from '../grammar/transfer.ts';

const finish: Finish = (line, given) => {
  const recursive = isOn(line.options, '--recursive', '--archive');
  // `--archive` includes `--recursive`, which a hold may single out.
  const action =
    recursive && line.purpose === 'attempt' ? { ...given, qualifiers: [...given.qualifiers, '--recursive'] } : given;
  const follow = !isOn(line.options, '--remove-destination', '--link', '--symbolic-link');
  const copies = transfers(line)
    .filter(({ from }) => recursive || line.purpose === 'hold' || !isFolder(line, from))
    .map(({ from, to }) => {
      const deep = isFolder(line, from);
      return { source: pathTarget(line, from, { deep }), destination: to && pathTarget(line, to, { follow, deep }) };
    });
  const effects = copies.flatMap(({ source, destination }) =>
    destination ? writtenBy(line.world, source, destination) : [],
  );
  return { actions: copies.length > 0 ? copies.map((copy) => withTargets(action, copy)) : [action], effects };
};

export const cp = defineGrammar({
  name: 'cp',
  syntax: { abbreviations: true },
  options: `--archive|-a --attributes-only --backup=? --copy-contents --debug --force|-f --interactive|-i --link|-l
    --dereference|-L --no-clobber|-n --no-dereference|-P --preserve=? --no-preserve= --parents --recursive|-r|-R
    --reflink=? --remove-destination --sparse= --strip-trailing-slashes --symbolic-link|-s --suffix|-S= --update=?
    --target-directory|-t= --no-target-directory|-T --verbose|-v --one-file-system|-x --context=?`,
  finish,
  examples: [
    {
      hold: 'cp config/dev.yml config/prod.yml',
      matches: ['cp -pf -- config/dev.yml ./config/prod.yml', 'cd src && cp ../config/dev.yml ../config/prod.yml'],
      differs: ['cp config/prod.yml config/dev.yml', 'cp config/dev.yml src', 'cp -n config/dev.yml config/prod.yml'],
      unknownWord: ['cp config/dev.yml "$TO"'],
    },
    {
      hold: 'cp -r config build',
      matches: ['cp -at build config', 'cp -R config/. to-build/config', 'cp --parents config/dev.yml build'],
      differs: ['cp config build', 'cp -r config build-cache', 'cp config/dev.yml build'],
    },
  ],
});
