// The commands that upload a Python package. Their programs' other commands are left to the general rule.
import type { Action, ProgramCall, Reading } from '../grammar/action.ts';
import { defineGrammar, withTargets } from '../grammar/engine.ts';
import { type Line, variable } from '../grammar/line.ts';
import { optionValue } from '../grammar/options.ts';
import { named, nameTarget, normaliseUrl, unknownFact } from '../grammar/targets.ts';
import { known, lookUp, startOf, textOf } from '../grammar/words.ts';

/** The indexes that every client knows by name. */
const INDEXES: Record<string, string> = {
  pypi: 'https://upload.pypi.org/legacy/',
  testpypi: 'https://test.pypi.org/legacy/',
};

function prepare(call: ProgramCall): ProgramCall | undefined {
  const at = call.args.findIndex((word) => !startOf(word).startsWith('-'));
  const isUpload = textOf(call.args[at]) === (call.program === 'twine' ? 'upload' : 'publish');
  return isUpload ? { ...call, args: call.args.with(at, known('upload')) } : undefined;
}

/** An index is known by its URL, or by the name that it has in the client's settings. */
function finish(line: Line, action: Action): Partial<Reading> {
  const { options, call, purpose } = line;
  const prefix = call.program === 'uv' ? 'UV_PUBLISH' : `${call.program.toUpperCase()}_REPOSITORY`;
  const url = optionValue(options, '--repository-url') ?? variable(line, `${prefix}_URL`);
  const usual = purpose === 'hold' ? undefined : known('pypi');
  const name = optionValue(options, '--repository') ?? variable(line, prefix, `${prefix}_INDEX`) ?? usual;
  const wellKnown = url ? undefined : lookUp(INDEXES, textOf(name) ?? '');
  if (wellKnown) return { actions: [withTargets(action, { repository: named(normaliseUrl(wellKnown)) })] };
  if (!url) {
    const index = name && nameTarget(name);
    return { actions: [withTargets(action, { index, repository: name?.known ? undefined : index })] };
  }
  const mayBeNamed = purpose === 'attempt' && !/^https:\/\/\w+\.pypi\.org\//.test(startOf(url));
  const index = mayBeNamed ? unknownFact('it gives its index by URL, and the hold gives a name') : undefined;
  return { actions: [withTargets(action, { repository: nameTarget(url, normaliseUrl), index })] };
}

export const pypi = defineGrammar(
  {
    version: 1,
    name: 'pypi',
    programs: ['twine', 'poetry'],
    options: `--help|-h --repository|-r|--index= --repository-url|--publish-url= --username|-u= --password|-p= --token|-t=
      --comment|-c= --config-file= --cert= --client-cert= --sign-with= --identity|-i= --dist-dir= --check-url= --dry-run
      --trusted-publishing= --keyring-provider= --skip-existing --non-interactive --verbose --build`,
    commands: { upload: { inert: '--dry-run' } },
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
    ],
  },
  { prepare, finish },
);
