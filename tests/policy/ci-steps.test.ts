import { expect, test } from 'vitest';
import { createProject } from './project.ts';

const HOLDS = ['npm publish', 'git push origin main', 'terraform apply', 'twine upload', 'rm -rf src'];
function withHolds(setUp = '') {
  const project = createProject(`mkdir -p infra src; touch infra/main.tf; ${setUp}`);
  Object.assign(project.env, { RUNNER_TEMP: `${project.root}/runner` });
  return project.hold(...HOLDS, { kind: 'path', value: 'infra' });
}

test.each(['check', 'step'])('%s: scratch files are not held paths', (mode) => {
  const clear = [
    'f=$(mktemp); echo x > "$f"; rm "$f"',
    'f=`mktemp -t build.XXXXXX`; echo x >> $f; rm -f $f',
    'f=$(mktemp --suffix .json); jq . a.json > "$f" && mv "$f" a.json',
    `tmp="$(mktemp -d)"; trap 'rm -rf "$tmp"' EXIT; cp a "$tmp/"; cd "$tmp"; echo x > log`,
    `cleanup() { rm -rf "$tmp"; }; trap cleanup EXIT INT TERM; tmp=$(mktemp -d); echo x > "$tmp/a"`,
    `tmp=$(mktemp -d); trap 'rm -rf "$tmp"' EXIT INT TERM; echo x > "$tmp/a"`,
    'd=$(mktemp -d "${TMPDIR:-/tmp}/x.XXXXXX"); touch "$d/a"; rm -r "$d"',
    'd=$(mktemp -d -p "$RUNNER_TEMP"); touch "$d/a"',
    'f=$(mktemp) || exit 1; echo x > "$f"',
    'f=$(mktemp); echo "npm test" > "$f"; sh "$f"',
    'for n in a b; do f=$(mktemp); echo $n > "$f"; rm "$f"; done',
    'echo "sha=$(git rev-parse HEAD)" >> "$GITHUB_OUTPUT"; echo A=1 >> $GITHUB_ENV; echo bin >> "${GITHUB_PATH}"',
    'out="$RUNNER_TEMP/out"; mkdir -p "$out"; cd "$out"; echo x > a',
    'echo x > /tmp/log.$$; rm /tmp/log.$$',
    'f=$(mktemp a.XXXX.json); echo x > "${f%.json}.txt"; rm "${f:?}"',
    'make report | tee -a "$GITHUB_STEP_SUMMARY"',
    'if git diff --quiet; then echo same=1 >> "$GITHUB_OUTPUT"; else echo same=0 >> "$GITHUB_OUTPUT"; fi',
    'mkdir -p "$RUNNER_TEMP/out"; echo x > "$RUNNER_TEMP"/out/log; rm -rf "${RUNNER_TEMP}/out"',
  ];
  const held = [
    'f=$(mktemp -p infra); echo x > "$f"',
    'f=$(mktemp infra/a.XXXX); echo x > "$f"',
    'export TMPDIR=$PWD/infra; echo x > "$(mktemp)"',
    'f=$(mktemp); mv "$f" infra/main.tf',
    'a=$(mktemp); b=$(mktemp); echo "npm publish" > "$a"; echo true > "$b"; sh "$a"',
    'GITHUB_OUTPUT=infra/main.tf; echo x >> "$GITHUB_OUTPUT"',
    'if [ -z "$GITHUB_OUTPUT" ]; then npm publish; fi',
    'f=$(mktemp); if [ "$f" = /tmp/a ]; then npm publish; fi',
    'case "$GITHUB_ENV" in "") npm publish;; esac',
    'cd "$(mktemp -d)"; npm publish',
  ];
  const doubt = [
    'f=$(mktemp -p "$DIR"); echo x > "$f"',
    'f=$(mktemp); curl -o "$f" localhost/x; sh "$f"',
    'GITHUB_OUTPUT=$(pick); echo x >> "$GITHUB_OUTPUT"',
  ];
  const holds = withHolds();
  expect(holds.misjudged({ clear, held, doubt }, mode)).toEqual([]);
  const inClone = 'd=$(mktemp -d); git clone "$(git remote get-url origin)" "$d"; cd "$d"; git push origin main';
  expect(holds.text(inClone, mode).verdict).not.toBe('clear');
});

test.each(['check', 'step'])('%s: a virtual environment may be made and activated', (mode) => {
  const clear = [
    'python -m venv .venv && . .venv/bin/activate && pip install -r requirements.txt && pytest',
    'python3.12 -m venv --upgrade-deps env\nsource env/bin/activate\npython -m pip install -e .\ndeactivate',
    '[ -d .venv ] || python3 -m venv .venv; source ./.venv/bin/activate; pytest',
    'uv venv --python 3.12; source .venv/bin/activate; uv pip install .',
    'uv sync --locked; . .venv/bin/activate; pytest',
    'virtualenv -p python3 ~/env; . ~/env/bin/activate; pytest',
    'd=$(mktemp -d); python -m venv "$d/v"; . "$d/v/bin/activate"; "$d/v/bin/pip" install build; rm -rf "$d"',
    'python -m venv "$RUNNER_TEMP/v"; source "$RUNNER_TEMP/v/bin/activate"; pytest',
    '. made/bin/activate; pip install build',
    'python3 -m venv made; . made/bin/activate; pip install build',
  ];
  const held = [
    'python -m venv .venv && . .venv/bin/activate && twine upload dist/*',
    'python -m venv .venv; echo "npm publish" >> .venv/bin/activate; . .venv/bin/activate',
  ];
  const doubt = [
    'python -m venv .venv; . other/bin/activate',
    'uv venv; gen > .venv/bin/activate; . .venv/bin/activate',
  ];
  expect(withHolds('python3 -m venv --without-pip made').misjudged({ clear, held, doubt }, mode)).toEqual([]);
});

test('the heredoc of a command with a scratch path among its words is still read', () => {
  const project = createProject('cp /bin/true ../bin/ssh');
  const shells = [{ argv: ['sh', '-c', 'k=$(mktemp); ssh -i "$k" box <<E\nuptime\nE'], cwd: project.cwd }];
  const argv = ['ssh', '-i', '/tmp/tmp.k3Jx0', 'box'];
  expect(project.hold('npm publish').exec(argv, { isPiped: true, shells }).matches).toEqual([]);
});
