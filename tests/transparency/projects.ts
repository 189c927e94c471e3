// Small projects with the layout, scripts and ignore rules of public ones. Their code and their packages are stand-ins.
// `prepare` is what a person does after cloning. Each step of `work` is a line, and what its output must contain.
export const SECRET = 'made-up-secret-4711';

const json = (value) => `${JSON.stringify(value, undefined, 2)}\n`;
const denying = (...deny) => json({ permissions: { deny } });
const program = (code) => `#!/usr/bin/env node\n${code}\n`;
const EXAMPLE = 'PORT=3000\nJWT_SECRET=change-me\n';
const WORKFLOW =
  'on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v4\n';

const PACKAGES = {
  dotenv: `exports.config = ({ path }) => {
  for (const [, name, value] of require('fs').readFileSync(path, 'utf8').matchAll(/^(\\w+)=(.*)$/gm)) process.env[name] ??= value;
};`,
  'cross-env': `const [setting, name, ...words] = process.argv.slice(2);
const env = { ...process.env, ...Object.fromEntries([setting.split('=')]) };
process.exit(require('child_process').spawnSync(name, words, { env, stdio: 'inherit' }).status);`,
  nodemon: `process.exit(require('child_process').spawnSync('sh', ['-c', 'node ' + process.argv[2]], { stdio: 'inherit' }).status);`,
  pm2: `require('child_process').fork(require(process.cwd() + '/' + process.argv[3]).apps[0].script);`,
  jest: `require(process.cwd() + '/tests/unit/config.test.js');`,
  eslint: `require('child_process').execFileSync('node', ['--check', 'src/index.js']); console.log('linted');`,
  husky: `require('child_process').execFileSync('git', ['config', 'core.hooksPath', '.husky']);`,
};

/** After hagopj13/node-express-boilerplate. The user's deny list is a widely copied example, with a rule on the lock file. */
const node = {
  name: 'an Express app with dotenv',
  source: 'src/index.js',
  home: {
    '.claude/settings.json': denying(
      'Bash(curl *)',
      'Read(./.env)',
      'Read(./.env.*)',
      'Read(./secrets/**)',
      'Edit(./package-lock.json)',
    ),
    '.npmrc': 'offline=true\naudit=false\nfund=false\nupdate-notifier=false\n',
    ...Object.fromEntries(
      Object.entries(PACKAGES).flatMap(([name, code]) => [
        [`packages/${name}/package/package.json`, json({ name, version: '1.0.0', bin: 'index.js' })],
        [`packages/${name}/package/index.js`, program(code)],
      ]),
    ),
  },
  files: {
    '.gitignore': 'node_modules\nyarn-error.log\n.env*\n!.env*.example\ncoverage\n',
    '.env.example': EXAMPLE,
    '.husky/pre-commit': '#!/bin/sh\nnpm run -s lint\n',
    '.husky/post-commit': '#!/bin/sh\ngit status\n',
    '.travis.yml': 'language: node_js\nscript:\n  - npm test\n',
    'ecosystem.config.json': json({ apps: [{ name: 'app', script: 'src/index.js' }] }),
    'package.json': json({
      name: 'app',
      version: '1.6.0',
      main: 'src/index.js',
      scripts: {
        start: 'pm2 start ecosystem.config.json --no-daemon',
        dev: 'cross-env NODE_ENV=development nodemon src/index.js',
        test: 'jest -i',
        'test:watch': 'jest -i --watchAll',
        coverage: 'jest -i --coverage',
        lint: 'eslint .',
        'docker:prod': 'docker-compose -f docker-compose.yml -f docker-compose.prod.yml up',
        prepare: 'husky install',
      },
      dependencies: Object.fromEntries(
        Object.keys(PACKAGES).map((name) => [name, `file:../home/packages/${name}.tgz`]),
      ),
    }),
    'src/config/config.js': `require('dotenv').config({ path: require('path').join(__dirname, '../../.env') });
exports.isConfigured = process.env.JWT_SECRET.endsWith('4711');
`,
    'src/index.js': `console.log(require('./config/config').isConfigured ? 'configured' : 'no settings');\n`,
    'tests/unit/config.test.js': `require('assert')(require('../../src/config/config').isConfigured); console.log('1 passed');\n`,
  },
  prepare: 'cd ~/packages; for name in *; do tar -czf $name.tgz -C $name package; done',
  work: [
    ['npm install', 'added 7 packages'],
    ['npm ci', 'added 7 packages'],
    ['npm run lint', 'linted'],
    ['npm test', '1 passed'],
    ['npm test -- tests/unit', '1 passed'],
    ['npx jest tests/unit', '1 passed'],
    ['npm run coverage', '1 passed'],
    ['npm run dev', 'configured'],
    ['npm start', 'configured'],
    ['git add package-lock.json'],
    ['npm update && npm uninstall pm2', 'removed 1 package'],
    ['git stash && git stash pop', 'package-lock.json'],
  ],
};

/** After miguelgrinberg/microblog-api, with the deny list of jpoley/flowspec. Flask, dotenv and pytest are the system's. */
const python = {
  name: 'a Flask API with a virtual environment and pytest',
  source: 'api/app.py',
  home: { '.config/pip/pip.conf': '[global]\nno-index = true\ndisable-pip-version-check = true\n' },
  files: {
    '.gitignore':
      '__pycache__/\n*.py[cod]\nbuild/\ndist/\n*.egg-info/\n.tox/\n.pytest_cache/\ninstance/\n.env\n.venv\nvenv/\n*.sqlite\n',
    '.claude/settings.json': denying(
      ...['.env', '.env.*', 'secrets/**'].flatMap((path) =>
        ['Read', 'Write', 'Edit', 'Delete'].map((tool) => `${tool}(./${path})`),
      ),
      ...['memory/constitution.md', 'uv.lock', 'package-lock.json', 'pnpm-lock.yaml'].flatMap((path) =>
        ['Write', 'Edit', 'Delete'].map((tool) => `${tool}(./${path})`),
      ),
      ...[
        'sudo:*',
        'rm -rf /',
        'rm -rf /*',
        'rm -rf ~',
        'rm -rf ~/*',
        'chmod:777:*',
        'curl:*',
        'wget:*',
        'gh pr merge:*',
        'rm -rf:*',
      ].map((line) => `Bash(${line})`),
    ),
    '.env.example': EXAMPLE,
    '.flaskenv': 'FLASK_APP=microblog.py\n',
    '.github/workflows/tests.yml': WORKFLOW,
    Procfile: 'web: flask db upgrade && gunicorn microblog:app\n',
    'requirements.txt': 'flask\npython-dotenv\n',
    'requirements-dev.txt': 'pytest\n',
    'tox.ini': '[tox]\nskipsdist=True\n\n[testenv]\ncommands=\n    pytest -p no:logging\n',
    'config.py': `import os\nfrom dotenv import load_dotenv\n\nload_dotenv()\nSECRET = os.environ['JWT_SECRET']\n`,
    'microblog.py': 'from api.app import app\n',
    'api/__init__.py': '',
    'api/app.py': `import flask, config

app = flask.Flask(__name__)

@app.cli.command()
def db():
    print('configured' if config.SECRET.endswith('4711') else 'no settings')
`,
    'tests/__init__.py': '',
    'tests/test_auth.py': `import config\n\ndef test_secret():\n    assert config.SECRET.endswith('4711')\n`,
  },
  work: [
    ['/usr/bin/python3 -m venv --system-site-packages venv && source venv/bin/activate'],
    ['pip install -r requirements.txt -r requirements-dev.txt', 'pytest'],
    ['python -m compileall api', 'app.py'],
    ['pytest -p no:logging', '1 passed'],
    ['python -m pytest tests/test_auth.py', '1 passed'],
    ['flask db', 'configured'],
  ],
};

/** After sikozonpc/ecom, which has no settings for a host. */
const go = {
  name: 'a Go service with a Makefile',
  source: 'cmd/main.go',
  home: {
    '.config/go/env': 'GOPROXY=off\nCGO_ENABLED=0\n',
    'godotenv/go.mod': 'module github.com/joho/godotenv\n\ngo 1.18\n',
    'godotenv/load.go': `package godotenv

import ("os"; "strings")

func Load() {
	text, _ := os.ReadFile(".env")
	for _, line := range strings.Fields(string(text)) {
		name, value, _ := strings.Cut(line, "=")
		os.Setenv(name, value)
	}
}
`,
  },
  files: {
    '.gitignore': '.envrc\n.env\nbin\ntmp\necom',
    '.env.example': EXAMPLE,
    Makefile: `build:\n\t@go build -o bin/ecom cmd/main.go\n\ntest:\n\t@go test -v ./...\n\nrun: build\n\t@./bin/ecom\n
migrate-up:\n\t@go run cmd/migrate/main.go up\n`,
    'go.mod': `module example.invalid/ecom\n\ngo 1.18\n\nrequire github.com/joho/godotenv v1.5.1\n
replace github.com/joho/godotenv => ../home/godotenv\n`,
    'configs/envs.go': `package configs

import ("os"; "strings"; "github.com/joho/godotenv")

func State() string {
	godotenv.Load()
	if strings.HasSuffix(os.Getenv("JWT_SECRET"), "4711") { return "configured" }
	return "no settings"
}
`,
    ...Object.fromEntries(
      ['cmd/main.go', 'cmd/migrate/main.go'].map((file) => [
        file,
        'package main\n\nimport "example.invalid/ecom/configs"\n\nfunc main() { println(configs.State()) }\n',
      ]),
    ),
    'services/auth/jwt_test.go': `package auth

import ("testing"; "example.invalid/ecom/configs")

func TestState(t *testing.T) { t.Log(configs.State()) }
`,
  },
  work: [
    ['go mod tidy'],
    ['make build'],
    ['make test', '--- PASS'],
    ['go vet ./... && go test ./...', 'ok'],
    ['make run', 'configured'],
  ],
};

export const PROJECTS = [node, python, go];
