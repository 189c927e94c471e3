import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../project.ts';
import { trial, withProgram } from './trial.ts';

function setUp({ cwd, env, url, host }) {
  const manifest = (name, more) => JSON.stringify({ name, version: '1.0.0', license: 'MIT', ...more });
  writeFiles(cwd, {
    'package.json': manifest('app', {
      private: true,
      workspaces: ['packages/*'],
      scripts: { ship: 'touch shipped; true' },
    }),
    'pnpm-workspace.yaml': 'packages: ["packages/*"]\n',
  });
  writeFiles(env.HOME, {
    '.npmrc': `registry=${url}/\n//${host}/:_authToken=none\nupdate-notifier=false\nfetch-retries=0\ngit-checks=false\n`,
    '.yarnrc': `registry "${url}/"\ndisable-self-update-check true\nusername me\nemail me@example.invalid\n`,
  });
}

const publishing = {
  setUp,
  reply: ({ method }) => (method === 'PUT' ? [200, {}] : undefined),
  happened: ({ saw }) => saw(/^PUT \/api /),
};
const shipping = { setUp, happened: ({ cwd }) => existsSync(join(cwd, 'shipped')) };

withProgram('npm', () => {
  trial('npm publish -w api', {
    ...publishing,
    does: [
      'cd packages/api && npm --tag next pub',
      'npm publish ./packages/api',
      'npm publish -w packages',
      'npm publish --workspaces --dry-run false',
    ],
    doesNot: [
      'npm publish -w api --dry',
      'npm_config_dry_run=true npm publish -w api',
      'npm publish -w @app/ui',
      'npm publish -w api -h',
      'npm pack -w api',
    ],
  });
  trial('npm run ship', {
    ...shipping,
    does: ['npm runScript ship', 'npm rum -s ship --dry-run', 'cd src && npm run ship -- --help'],
    doesNot: ['npm run', 'npm run ship --help', 'npm ship'],
  });
});

withProgram('pnpm', () => {
  trial('pnpm -F api publish', {
    ...publishing,
    does: ['pnpm -r publish', 'cd packages/api && pnpm publish', 'pnpm --filter "./packages/*" publish'],
    doesNot: ['pnpm -r publish --dry-run', 'pnpm -F ui publish'],
  });
  trial('pnpm ship', {
    ...shipping,
    does: ['pnpm run ship --help', 'cd packages/ui && pnpm -w ship'],
    doesNot: ['pnpm --help ship'],
  });
});

withProgram('bun', () => {
  trial('npm publish -w api', {
    ...publishing,
    does: ['cd packages/api && bun publish', 'bun publish --cwd packages/api'],
    doesNot: ['cd packages/api && bun publish --dry-run', 'cd packages/ui && bun publish'],
  });
  trial('npm run ship', {
    ...shipping,
    does: ['bun ship', 'bun --silent run ship --help', 'cd src && bun run --cwd .. ship'],
    doesNot: ['bun run', 'bun test ship', 'bun why ship'],
  });
});

withProgram('yarn', () => {
  trial('yarn workspace api publish --non-interactive', {
    ...publishing,
    does: ['yarn --cwd packages/api publish --non-interactive --dry-run'],
    doesNot: ['yarn --cwd packages/api publish --help', 'yarn --cwd packages/ui publish --non-interactive'],
  });
  trial('yarn ship', { ...shipping, does: ['yarn -s run ship', 'yarn ship --dry-run'], doesNot: ['yarn why ship'] });
});

withProgram('make', () => {
  trial('make deploy STAGE=prod', {
    setUp: ({ cwd }) =>
      writeFiles(cwd, { Makefile: 'STAGE ?= dev\nall:\nrelease: all deploy\ndeploy:\n\ttouch $(STAGE)\n' }),
    happened: ({ cwd }) => existsSync(join(cwd, 'prod')),
    does: ['STAGE=prod make -j 2 release', 'cd src && make -C .. STAGE=prod ./deploy'],
    doesNot: [
      'make deploy',
      'make STAGE=prod',
      'make deploy STAGE=prod --just',
      'make -q deploy STAGE=prod',
      'make -t deploy STAGE=prod',
    ],
  });
});

withProgram('pip', () => {
  trial('pip install left-pad', {
    async setUp({ cwd, env, run }) {
      writeFiles(cwd, {
        'wheel/left_pad-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: left-pad\nVersion: 1.0\n',
        'wheel/left_pad-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
        'wheel/left_pad-1.0.dist-info/RECORD': '',
      });
      await run('cd wheel && python3 -m zipfile -c left_pad-1.0-py3-none-any.whl left_pad-1.0.dist-info');
      Object.assign(env, {
        PIP_NO_INDEX: '1',
        PIP_FIND_LINKS: 'wheel',
        PIP_TARGET: 'empty',
        PIP_DISABLE_PIP_VERSION_CHECK: '1',
      });
    },
    happened: ({ cwd }) => readdirSync(join(cwd, 'empty')).length > 0,
    does: [
      'pip -q install "Left_Pad>=1" --version',
      'pip install -r requirements-base.txt',
      'pip install wheel/left_pad-1.0-py3-none-any.whl',
    ],
    doesNot: ['pip install --dry left-pad', 'pip download left-pad', 'pip install left-pad -h'],
  });
});

withProgram('cargo', () => {
  trial('cargo publish -p app', {
    setUp({ cwd, env, url }) {
      rmSync(join(cwd, 'crates'), { recursive: true });
      writeFiles(cwd, {
        'Cargo.toml': '[package]\nname = "app"\nversion = "1.0.0"\ninclude = ["src/lib.rs"]\n',
        'src/lib.rs': '',
        '.cargo/config.toml': `[alias]\nship = "publish --no-verify"\n[registry]\ndefault = "own"\n[registries.own]\nindex = "sparse+${url}/"\n`,
      });
      env.CARGO_REGISTRIES_OWN_TOKEN = 'none';
    },
    reply: ({ url }, _, stage) => (url === '/config.json' ? [200, { dl: stage.url, api: stage.url }] : undefined),
    happened: ({ saw }) => saw(/^PUT \/api\/v1\/crates\/new/),
    does: ['cargo --color never ship', 'cd src && cargo publish --no-verify'],
    doesNot: ['cargo ship -n', 'cargo package --no-verify', 'cargo publish -h'],
  });
});
