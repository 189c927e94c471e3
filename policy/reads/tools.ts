// What a tool's arguments say that it reads. One rule serves the hosts' own tools and those of any MCP server.
import { resolve } from 'node:path';
import { fieldsIn, pick, textAt, wordsOfName } from '../messages/tools/fields.ts';
import { decoded } from '../programs/forges/rest.ts';
import type { Sweep } from '../types.ts';

const SEARCHES = /\b(?:grep|search file content|read many files)\b/;
const OPENS_NOTHING =
  /\b(?:glob|ls|list|find|search|tree|stat|info|exists|write|create|delete|remove|save|download|screenshot)\b/;
const PATH_KEY = /(?:paths?|files?|filenames?|ur[il])$/;

const textsOf = (value: unknown): string[] => [value].flat().filter((each) => typeof each === 'string');

/** `paths` are as the tool was given them. */
export function readsOfTool(tool: string, input: unknown, cwd: string): { paths: string[]; sweep?: Sweep } {
  const name = wordsOfName(tool.replace(/^mcp__.+?__/, ''));
  const fields = fieldsIn(input);
  const isSearch = SEARCHES.test(name);
  // A path beside a repository's name is on the forge.
  if ((!isSearch && OPENS_NOTHING.test(name)) || pick(fields, 'repo', 'projectid')) return { paths: [] };
  const paths = [...fields]
    .flatMap(([key, value]) => (PATH_KEY.test(key) ? textsOf(value) : []))
    .map((path) => (path.startsWith('file://') ? decoded(path.slice('file://'.length)) : path))
    // People mention a file with `@`, and some hosts drop it.
    .flatMap((path) => (path.startsWith('@') ? [path, path.slice(1)] : path));
  if (!isSearch) return { paths };
  // Claude Code splits its `glob` at spaces, and at commas outside braces.
  const globs = textsOf(pick(fields, 'glob', 'include', 'includepattern')).flatMap((glob) =>
    glob.split(/\s+|,(?![^{]*\})/),
  );
  const folder = resolve(cwd, textAt(fields, 'path', 'dirpath') ?? '.');
  return { paths, sweep: { folder, globs, skipsIgnored: !fields.get('noignore') } };
}
