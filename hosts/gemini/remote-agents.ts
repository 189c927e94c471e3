// Gemini CLI calls local and remote subagents with one tool, so only their definitions tell them apart.
import { join } from 'node:path';
import { load } from 'js-yaml';
import { orElse } from '../../platform/system/facts.ts';
import { fieldsOf, textOf } from '../common/tool-calls.ts';
import { type Env, filesIn, settingsIn, textIn } from '../settings.ts';
import { geminiFolder } from './settings.ts';

const FRONT_MATTER = /^\uFEFF?---[ \t]*\r?\n(.*?)\r?\n---/s;

/** A linked extension stays where it was written. */
function extensionFolder(installed: string): string {
  const { type, source } = settingsIn(join(installed, '.gemini-extension-install.json'));
  return (type === 'link' && textOf(source)) || installed;
}

/** The names of the agents with an A2A card, among those of the project, the user and the user's extensions. */
export function remoteAgents(env: Env, cwd: string | undefined): unknown[] {
  const own = geminiFolder(env);
  const extensions = filesIn(join(own, 'extensions'), /./).map(extensionFolder);
  return [...(cwd === undefined ? [] : [join(cwd, '.gemini')]), own, ...extensions]
    .flatMap((folder) => filesIn(join(folder, 'agents'), /^[^_].*\.md$/s))
    .flatMap((file) => textIn(file)?.match(FRONT_MATTER)?.[1] ?? [])
    .flatMap((text) => orElse<unknown>([], () => load(text)))
    .map(fieldsOf)
    .filter((agent) => agent.agent_card_url ?? agent.agent_card_json)
    .map(({ name }) => name);
}
