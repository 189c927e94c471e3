// Programs that fetch or find a Python package's command, and run it.
import type { Word } from '../types.ts';
import { spelling } from '../values.ts';
import { known } from '../words.ts';
import type { Launch, Wrapper, WrapperCall, Wrappers } from './wrapper.ts';

const UV: Wrapper = {
  values:
    '-p --python -w --with --with-requirements --with-editable --project --package --extra --no-extra --group ' +
    '--no-group --only-group --env-file --index --default-index -i --index-url --extra-index-url --from -c ' +
    '--constraints --cache-dir --color --config-file',
  flags:
    '--all-extras --all-groups --all-packages --no-dev --only-dev -m --module -s --script --exact --isolated --active ' +
    '--no-sync --locked --frozen --no-project -U --upgrade -n --no-cache --refresh -q --quiet -v --verbose --offline ' +
    '--no-progress --no-config',
  chdir: '--directory',
  inert: '-h',
};

function asScript({ line }: WrapperCall): Launch[] | undefined {
  const module = line.has('-m --module') ? [known('-m')] : [];
  const isScript = line.has('-s --script') || /^-$|\.py$/.test(spelling(line.rest[0] ?? known('')));
  return isScript || module.length > 0 ? [{ argv: [known('python'), ...module, ...line.rest] }] : undefined;
}

/** `twine@5`, `twine==5` and `twine[keyring]` all run `twine`. */
function commandOf(word: Word): Word {
  const name = word.known ? /^[\w.-]+(?=[@=<>~![])/.exec(word.text)?.[0] : undefined;
  return name === undefined ? word : known(name);
}

function asPackage(call: WrapperCall): Launch[] {
  const [first, ...rest] = call.line.rest;
  return asScript(call) ?? (first ? [{ argv: [commandOf(first), ...rest] }] : []);
}

const UVX: Wrapper = { ...UV, launches: asPackage };
const RUN: Wrapper = { subcommands: { run: {} } };

export const PYTHON_RUNNERS: Wrappers = {
  uv: { ...UV, subcommands: { run: { ...UV, launches: asScript }, tool: { ...UV, subcommands: { 'run uvx': UVX } } } },
  uvx: UVX,
  pipx: {
    subcommands: { run: { values: '--spec --with', flags: '--no-cache --path --pypackages', launches: asPackage } },
  },
  'poetry pipenv pdm hatch rye pixi': RUN,
};
