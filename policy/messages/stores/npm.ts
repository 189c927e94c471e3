// What changes a package at an npm registry. The registry's own URL may have any path before the package's name.
import type { Action, Target } from '../../grammar/action.ts';
import { field, readJson, textField } from '../../grammar/inputs.ts';
import { named, unknownFact } from '../../grammar/targets.ts';
import { npm } from '../../programs/npm/npm.ts';
import type { World } from '../../types.ts';
import { amended, asCommand, forbidden, holdsAny, jsonBody, onlyReads, pathOfRequest } from '../as-command.ts';
import type { HttpMessage, HttpService, Origin } from '../message.ts';

const NAME = '((?:@[^/]+/)?[^/@]+)';
const DIST_TAG = new RegExp(`/-/package/${NAME}/dist-tags(?:/([^/]+))?$`);
const TARBALL = new RegExp(`/${NAME}/-/(?:@[^/]+/)?([^/]+)\\.tgz/-rev/[^/]*$`);
const REVISION = new RegExp(`/${NAME}/-rev/[^/]*$`);
const PACKAGE = new RegExp(`/${NAME}/?$`);
/** A package's document has its manifest and its README. The tarball in it need not be read. */
const MOST_BYTES = 1 << 20;

function isPackageRequest(message: HttpMessage): boolean {
  if (onlyReads(message)) return false;
  const path = pathOfRequest(message);
  if (DIST_TAG.test(path) || REVISION.test(path)) return true;
  return message.method === 'PUT' && PACKAGE.test(path) && /json/i.test(message.headers['content-type'] ?? 'json');
}

/** A hold on the bare program is about that program, which a library is not. */
function byNpm(words: string[], world: World, cwd?: string): Action[] {
  return asCommand(npm, words, world, cwd).map((action) => ({
    ...action,
    qualifiers: action.qualifiers.filter((word) => word !== 'with npm'),
  }));
}

function publishing(name: string, tags: string[], { cwd }: Origin, world: World): Action[] {
  const hasName = (folder: Target): boolean =>
    folder.kind === 'path' && textField(readJson({ cwd, world }, `${folder.value}/package.json`), 'name') === name;
  return byNpm(['publish', `--workspace=${name}`, '--include-workspace-root'], world, cwd).map((action) =>
    amended(action, {
      folder: action.targets.folder?.find(hasName) ?? unknownFact(`it cannot be told which folder ${name} comes from`),
      tag: tags.length > 0 ? tags.map(named) : unknownFact('it cannot be told which tag it publishes under'),
    }),
  );
}

/** A publish and a deprecation both put the package's document. Only a publish attaches a file. */
function puttingDocument(name: string, message: HttpMessage, origin: Origin, world: World): Action[] {
  const document = jsonBody(message);
  if (document === undefined) {
    const start = message.body?.text;
    // A command's words may not show the body, and then only the server's name tells it from any other PUT.
    if (start === undefined && !/npm|registry/.test(new URL(message.url).hostname)) return [];
    if (start !== undefined && !/"(?:_attachments|dist-tags|versions)"\s*:\s*\{/.test(start)) return [];
    const tags = start?.match(/"dist-tags"\s*:\s*\{([^{}]*)\}/)?.[1]?.matchAll(/"([^"]+)"\s*:/g);
    const names = [...(tags ?? [])].flatMap(([, tag]) => tag ?? []);
    const assumes = start?.match(/"_attachments"\s*:\s*\{\s*"/) ? undefined : 'it attaches a tarball';
    return publishing(name, names, origin, world).map((action) => ({ ...action, assumes }));
  }
  const keysOf = (key: string): string[] => Object.keys(field(document, key) ?? {});
  if (keysOf('versions').length === 0) return [];
  if (keysOf('_attachments').length > 0) return publishing(name, keysOf('dist-tags'), origin, world);
  const deprecated = keysOf('versions').filter((version) => textField(document, 'versions', version, 'deprecated'));
  if (deprecated.length === 0) return [];
  return byNpm(['deprecate', '--', name], world).map((action) => amended(action, { version: deprecated.map(named) }));
}

function tagging(name: string, tag: string | undefined, message: HttpMessage, world: World): Action[] {
  if (message.method === 'DELETE') return tag ? byNpm(['dist-tag', 'rm', name, tag], world) : [];
  const body = jsonBody(message);
  return Object.entries(tag ? { [tag]: body } : (body ?? {})).flatMap(([each, version]) =>
    byNpm(['dist-tag', 'add', `${name}@${version}`, each], world),
  );
}

function describe(message: HttpMessage, origin: Origin, world: World): Action[] {
  if (!isPackageRequest(message)) return [];
  const path = pathOfRequest(message);
  const [, tagged, tag] = DIST_TAG.exec(path) ?? [];
  if (tagged) return tagging(tagged, tag, message, world);
  const [, owner, file] = TARBALL.exec(path) ?? [];
  if (owner && file) {
    const version = file.slice(owner.replace(/^@.*\//, '').length + 1);
    return byNpm(['unpublish', '--', `${owner}@${version}`], world);
  }
  const [, revised] = REVISION.exec(path) ?? [];
  if (!revised) {
    const [, name] = PACKAGE.exec(path) ?? [];
    return name ? puttingDocument(name, message, origin, world) : [];
  }
  const removal = byNpm(['unpublish', '--', revised], world);
  if (message.method === 'DELETE') return removal;
  // A change of owners is a revision too, and lists no versions.
  const document = jsonBody(message);
  if (document !== undefined && field(document, 'versions') === undefined) return [];
  const version = unknownFact('it lists the versions that stay, and only the registry knows which one goes');
  return removal.map((action) => amended(action, { version }));
}

export const npmService: HttpService = {
  headers: ['content-type'],
  mayConcern: (message, interest) =>
    holdsAny(interest, 'npm', /^(?:publish|unpublish|deprecate|dist)/) && isPackageRequest(message),
  bodyBytes: () => MOST_BYTES,
  describe,
  refusal: (message, error) => (isPackageRequest(message) ? forbidden({ error }) : undefined),
};
