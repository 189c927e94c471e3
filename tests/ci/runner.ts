// As much of a GitHub runner as action.yml uses: its expressions, its files of outputs, variables and paths, its shells.
import fs from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { projectRoot } from '../support/world.ts';

export const readYaml = (path) => load(fs.readFileSync(join(projectRoot, path), 'utf8'));

const lookUp = (context, path) => path.split('.').reduce((value, key) => value?.[key], context);
const expand = (text, context) =>
  text.replace(
    /\$\{\{ (.*?) \}\}/g,
    (_, expression) =>
      expression
        .split(' || ')
        .map((path) => lookUp(context, path))
        .find(Boolean) ?? '',
  );

export function createJob(world, { event = {}, baseRef = '' } = {}) {
  const actionPath = join(world.ownPackage(), '..');
  fs.cpSync(join(projectRoot, 'scripts/action'), join(actionPath, 'scripts/action'), { recursive: true });
  // The action must put the program on PATH by itself.
  for (const name of fs.readdirSync(world.bin)) fs.unlinkSync(join(world.bin, name));
  const env = {
    GITHUB_ACTIONS: 'true',
    GITHUB_ACTION_PATH: actionPath,
    GITHUB_BASE_REF: baseRef,
    GITHUB_WORKSPACE: world.app,
    RUNNER_TEMP: world.home,
    PATH: world.env.PATH,
  };

  async function step({ shell, run, ...rest }, context = {}) {
    const names = ['GITHUB_OUTPUT', 'GITHUB_ENV', 'GITHUB_PATH'];
    const files = Object.fromEntries(names.map((name) => [name, world.write(join(world.home, name), '')]));
    const own = Object.fromEntries(Object.entries(rest.env ?? {}).map(([name, text]) => [name, expand(text, context)]));
    const script = world.write(join(world.home, 'step'), expand(run, context));
    const command = shell === 'bash' ? 'bash --noprofile --norc -eo pipefail {0}' : shell;
    const cwd = join(world.app, expand(rest['working-directory'] ?? '.', context));
    const result = await world.run(command.replace('{0}', script).split(' '), {
      cwd,
      env: { ...env, ...files, ...own },
    });
    const lines = (name) => world.read(files[name]).split('\n').filter(Boolean);
    const pairs = (name) => Object.fromEntries(lines(name).map((line) => line.split(/=(.*)/, 2)));
    Object.assign(env, pairs('GITHUB_ENV'), { PATH: [...lines('GITHUB_PATH'), env.PATH].join(':') });
    return { ...result, outputs: pairs('GITHUB_OUTPUT') };
  }

  async function useAction(given = {}) {
    const action = readYaml('action.yml');
    const defaults = Object.fromEntries(Object.entries(action.inputs).map(([name, input]) => [name, input.default]));
    const context = { inputs: { ...defaults, ...given }, github: { event }, steps: {} };
    let [code, log] = [0, ''];
    for (const each of action.runs.steps) {
      const result = await step(each, context);
      context.steps[each.id] = result;
      [code, log] = [result.code, log + result.stdout + result.stderr];
      if (code !== 0) break;
    }
    const outputs = Object.entries(action.outputs).map(([name, { value }]) => [name, expand(value, context)]);
    return { code, log, ...Object.fromEntries(outputs) };
  }

  return { step, useAction };
}
