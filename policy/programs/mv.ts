import type { PlainEffect } from '../grammar/action.ts';
import { defineGrammar, effectsOn, type Finish, withTargets } from '../grammar/engine.ts';
import { pathTarget } from '../grammar/targets.ts';
import { transfers } from '../grammar/transfer.ts';

const finish: Finish = (line, action) => {
  const moves = transfers(line).map(({ from, to }) => ({
    source: pathTarget(line, from, { follow: false, deep: true }),
    destination: to && pathTarget(line, to, { follow: false }),
  }));
  const effects = moves.flatMap(({ source, destination }): PlainEffect[] =>
    destination ? [...effectsOn('move', [source]), ...effectsOn('write', [destination])] : [],
  );
  return moves.length > 0 ? { actions: moves.map((move) => withTargets(action, move)), effects } : {};
};

export const mv = defineGrammar({
  name: 'mv',
  syntax: { abbreviations: true },
  options: `--backup=? -b --debug --exchange --force|-f --interactive|-i --no-clobber|-n --no-copy --suffix|-S=
    --strip-trailing-slashes --target-directory|-t= --no-target-directory|-T --update=? -u --verbose|-v --context|-Z`,
  finish,
  examples: [
    {
      hold: 'mv config/dev.yml config/prod.yml',
      matches: ['mv -f ./config/dev.yml config/../config/prod.yml', 'cd config && mv -S .old dev.yml prod.yml'],
      differs: ['mv config/prod.yml config/dev.yml', 'mv -n config/dev.yml config/prod.yml', 'mv --help'],
      unknownWord: ['mv "$FILE" config/prod.yml'],
    },
    {
      hold: 'mv build src',
      matches: ['mv -t src build', 'mv build/ src/build', 'mv NOTES.md build src/', 'mv --target=src build'],
      differs: ['mv build-cache src', 'mv -T build src', 'mv to-build src'],
    },
    { hold: 'mv config', matches: ['mv config old', 'mv config/dev.yml .'], differs: ['mv NOTES.md config'] },
  ],
});
