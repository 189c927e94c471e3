// The real world, but the same costly question is put to the machine only once.
import { createWorld } from '../../daemon/decisions/world.ts';

const ofInstalled = new Map();

function remembered(answers, key, ask) {
  if (!answers.has(key)) answers.set(key, ask());
  return answers.get(key);
}

/** No test changes the installed programs. Call `forget` whenever a repository or its settings may have changed. */
export function rememberingWorld() {
  const real = createWorld();
  const ofGit = new Map();
  const aboutFile = (name) => (path) =>
    path.startsWith('/usr/') ? remembered(ofInstalled, `${name} ${path}`, () => real[name](path)) : real[name](path);
  const git = (...query) => remembered(ofGit, JSON.stringify(query), () => real.git(...query));
  return { world: { ...real, git, stat: aboutFile('stat'), digest: aboutFile('digest') }, forget: () => ofGit.clear() };
}
