// What kubectl and helm take from a kubeconfig and from manifests.
import type { Word } from '../../../parser/types.ts';
import type { Target } from '../../grammar/action.ts';
import { field, fileInput, type Input, listField, readYaml, textField, yamlDocuments } from '../../grammar/inputs.ts';
import { type CommandLine, variable } from '../../grammar/line.ts';
import { isOn, optionValue } from '../../grammar/options.ts';
import { folderAt, pathTarget, readText, type Where } from '../../grammar/targets.ts';
import { known, textOf } from '../../grammar/words.ts';
import type { Environment } from '../../types.ts';
import { kindName } from './kinds.ts';

export interface Manifest {
  kind: string;
  name?: string;
  namespace?: string;
}

const MOST_FILES = 200;

function readKubeconfigs(where: Where, given: Word | undefined, { HOME }: Environment): unknown[] {
  const paths = given ? (textOf(given)?.split(':') ?? []) : [`${HOME}/.kube/config`];
  return paths.map((path) => readYaml(where, path));
}

function kubeconfigs(line: CommandLine): unknown[] {
  const given = optionValue(line.options, '--kubeconfig') ?? variable(line, 'KUBECONFIG');
  return readKubeconfigs(line, given, line.call.env);
}

/** Each context of the user's kubeconfig, with the URL of its cluster. */
export function clustersOf(where: Where, env: Environment): { context: string; server: string }[] {
  const configs = readKubeconfigs(where, env.KUBECONFIG ? known(env.KUBECONFIG) : undefined, env);
  const all = (list: string): unknown[] => configs.flatMap((config) => listField(config, list));
  return all('contexts').flatMap((entry) => {
    const cluster = all('clusters').find((each) => field(each, 'name') === field(entry, 'context', 'cluster'));
    const [context, server] = [textField(entry, 'name'), textField(cluster, 'cluster', 'server')];
    return context && server ? { context, server } : [];
  });
}

export function currentContext(line: CommandLine): string | undefined {
  return kubeconfigs(line).flatMap((config) => textField(config, 'current-context') ?? [])[0];
}

export function contextNamespace(line: CommandLine, chosen: Word | undefined): Word | string | undefined {
  const name = chosen ? textOf(chosen) : currentContext(line);
  if (name === undefined) return chosen;
  const contexts = kubeconfigs(line).flatMap((config) => listField(config, 'contexts'));
  const context = contexts.find((each) => field(each, 'name') === name);
  return textField(context, 'context', 'namespace');
}

function manifestsIn(document: unknown): Manifest[] {
  return [document, ...listField(document, 'items')].flatMap((item) => {
    const kind = textField(item, 'kind');
    if (kind === undefined || kind === 'List') return [];
    const [name, namespace] = ['name', 'namespace'].map((key) => textField(item, 'metadata', key));
    return { kind: kindName(kind), name, namespace };
  });
}

function inputsBelow(line: CommandLine, folder: string): Input[] {
  const inputs: Input[] = [];
  const folders = [folder];
  for (const at of folders) {
    for (const name of line.world.readFolder(at) ?? []) {
      const path = `${at}/${name}`;
      if (inputs.length + folders.length > MOST_FILES) return [...inputs, {}];
      if (/\.(?:ya?ml|json)$/.test(name)) inputs.push(fileInput(line, known(path)));
      else if (isOn(line.options, '--recursive') && line.world.lstat(path)?.kind === 'folder') folders.push(path);
    }
  }
  return inputs;
}

/** What `-f WORD` describes, and the inputs that could not be read. */
export function readManifests(line: CommandLine, word: Word): { manifests: Manifest[]; unread: Input[] } {
  const folder = folderAt(line, word);
  const inputs = folder ? inputsBelow(line, folder) : [fileInput(line, word)];
  const read = inputs.map((input) => ({ input, documents: yamlDocuments(input.text) }));
  return {
    manifests: read.flatMap(({ documents }) => documents?.flatMap(manifestsIn) ?? []),
    unread: read.flatMap(({ input, documents }) => (documents ? [] : input)),
  };
}

/** The repository's YAML files, at or below the working folder, that have a manifest of this object. */
export function filesDeclaring(where: Where, { kind, name, namespace }: Manifest & { name: string }): Target[] {
  const search = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', '*.yaml', '*.yml'];
  const paths = (where.cwd && where.world.git(search, where.cwd, {})?.split('\0').filter(Boolean)) || [];
  const isIt = (found: Manifest): boolean =>
    found.kind === kind && found.name === name && (found.namespace ?? namespace) === namespace;
  return paths.map(known).flatMap((path) => {
    const text = readText(where, path);
    return text?.includes(name) && yamlDocuments(text)?.flatMap(manifestsIn).some(isIt) ? pathTarget(where, path) : [];
  });
}
