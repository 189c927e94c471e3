// The repositories that a git command connects to.
import type { ProgramCall } from '../../grammar/action.ts';
import { isOn, optionTable, optionValue, readOptions } from '../../grammar/options.ts';
import { textOf } from '../../grammar/words.ts';
import { absolute } from '../../locations.ts';
import type { World } from '../../types.ts';
import { defaultRemote } from './remotes.ts';
import { GitSession, GitView } from './session.ts';

const OPTIONS = optionTable(
  '-C= -c= --git-dir= --work-tree= --branch|-b= -o= --origin= --push-option= --depth= --jobs|-j= --filter= --reference=',
);

export function remotesOf(call: ProgramCall, world: World): string[] {
  const options = readOptions(call.args, OPTIONS);
  const [verb = '', ...rest] = options.operands.map((word) => (word.known ? word.text : word.prefix));
  const isAdding = verb === 'submodule' && rest[0] === 'add';
  if (!(isAdding || /^(clone|fetch|pull|push|ls-remote)$/.test(verb)) || isOn(options, '--get-url', '-h')) return [];
  const [remote] = rest.slice(isAdding ? 1 : 0);
  if (remote?.includes(':')) return [remote];
  const cwd = absolute(textOf(optionValue(options, '-C')) ?? '.', call.cwd);
  if (verb === 'clone' || isAdding) return [];
  const view = new GitView(new GitSession(world), cwd, call.env);
  const name = remote ?? defaultRemote(view);
  return verb === 'push' ? view.pushUrls(name) : (view.config.get(`remote.${name}.url`) ?? []);
}
