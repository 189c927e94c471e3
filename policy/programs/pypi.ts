// The commands that upload a Python package. Their programs' other commands are left to the general rule.

import { defineGrammar, type Finish, type Prepare, withTargets } from '../grammar/engine.ts';
import { variable } from '../grammar/line.ts';
import { optionValue } from '../grammar/options.ts';
import { named, nameTarget, normaliseUrl, unknownFact } from '../grammar/targets.ts';
import { known, lookUp, startOf, textOf, written } from '../grammar/words.ts';

/** The indexes that every client knows by name. */
const INDEXES: Record<string, string> = {
  pypi: 'upload.pypi.org/legacy',
  testpypi: 'test.pypi.org/legacy',
};

const prepare: Prepare = (call) => {
  const at = call.args.findIndex((word) => !startOf(word).startsWith('-'));
  const isUpload = textOf(call.args[at]) === (call.program === 'twine' ? 'upload' : 'publish');
  return isUpload ? { ...call, args: call.args.with(at, known('upload')) } : undefined;
};

/** An index is known by its URL, or by the name that it has in the client's settings. */
const finish: Finish = (line, action) => {
  const { options, call, purpose } = line;
  const prefix = call.program === 'uv' ? 'UV_PUBLISH' : `${call.program.toUpperCase()}_REPOSITORY`;
  const url = optionValue(options, '--repository-url') ?? variable(line, `${prefix}_URL`);
  const usual = purpose === 'hold' ? undefined : known('pypi');
  const name = optionValue(options, '--repository') ?? variable(line, prefix, `${prefix}_INDEX`) ?? usual;
  const given = url ? Object.keys(INDEXES).find((each) => INDEXES[each] === normaliseUrl(written(url))) : textOf(name);
  if (given && lookUp(INDEXES, given)) return { actions: [withTargets(action, { 'public index': named(given) })] };
  const chosen = url ?? name;
  // Which URL a name stands for is in a file with credentials, which is not read.
  const other = purpose === 'attempt' ? unknownFact('it cannot be told which index has which URL') : undefined;
  const roles = {
    repository: url ? nameTarget(url, normaliseUrl) : other,
    index: url ? other : name && nameTarget(name),
    'public index': chosen && !chosen.known ? nameTarget(chosen, normaliseUrl) : undefined,
  };
  return { actions: [withTargets(action, roles)] };
};

export const pypi = defineGrammar({
  name: 'pypi',
  programs: ['twine', 'poetry'],
  options: `--help|-h --repository|-r|--index= --repository-url|--publish-url= --username|-u= --password|-p= --token|-t=
    --comment|-c= --config-file= --cert= --client-cert= --sign-with= --identity|-i= --dist-dir= --check-url= --dry-run
    --trusted-publishing= --keyring-provider= --skip-existing --non-interactive --verbose --build`,
  commands: { upload: { inert: '--dry-run' } },
  prepare,
  finish,
  examples: [
    {
      hold: 'twine upload dist/*',
      matches: ['twine upload -r testpypi a.whl', 'poetry publish --build', 'uv publish'],
      differs: ['twine check dist/a.whl', 'twine upload --help', 'poetry publish --dry-run', 'poetry build'],
    },
    {
      hold: 'poetry publish -r pypi',
      matches: ['twine upload a.whl', 'uv publish --publish-url https://upload.pypi.org/legacy/'],
      differs: ['twine upload -r testpypi a.whl', 'TWINE_REPOSITORY=ours twine upload a.whl'],
    },
    {
      hold: 'twine upload --repository-url https://index.test/',
      matches: ['uv publish --publish-url https://index.test'],
      differs: ['twine upload a.whl'],
      unknownFact: ['twine upload -r ours a.whl'],
    },
  ],
});
