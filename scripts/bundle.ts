// NAME.entry.ts becomes the program dist/NAME.cjs, and NAME.plugin.ts the ES module dist/NAME.js that a host loads.
// index.ts becomes the library, dist/index.js, and each SDK's adapter beside it a module of its own.
// Each relative import() becomes a bundle of its own, so a command parses only the code that it runs.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';

export const LIBRARIES = ['index', 'ai', 'claude-agent-sdk'];

const SOURCE_FOLDERS = ['cli', 'client', 'daemon', 'shim', 'hosts', 'wire'];

function sourcesEndingIn(root: string, ending: string): string[] {
  return SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith(ending))
      .map((name) => join(root, folder, name)),
  );
}

function lazyBundles(root: string, found: (name: string, source: string) => void): Plugin {
  return {
    name: 'lazy-bundles',
    setup(bundler) {
      bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) => {
        if (kind !== 'dynamic-import') return undefined;
        const source = resolve(resolveDir, path);
        const name = relative(root, source).replace(/\.ts$/, '').replaceAll('/', '-');
        found(name, source);
        return { path: `./${name}.cjs`, external: true };
      });
    },
  };
}

/** Returns every file that went into a bundle, relative to the root. */
export async function bundleAll(root: string, dist: string): Promise<string[]> {
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const inputs = new Set<string>();
  const bundle = async (entryPoints: Record<string, string>, options: BuildOptions): Promise<void> => {
    const { metafile } = await build({
      entryPoints,
      absWorkingDir: root,
      outdir: dist,
      bundle: true,
      metafile: true,
      platform: 'node',
      target: 'node20',
      external: ['ai', 'node-pty', '@electric-sql/pglite', 'pg-native'],
      logLevel: 'warning',
      ...options,
      define: { BUILT_VERSION: JSON.stringify(version), ...options.define },
    });
    for (const input of Object.keys(metafile?.inputs ?? {})) inputs.add(input);
  };
  const named = (ending: string): Record<string, string> =>
    Object.fromEntries(sourcesEndingIn(root, ending).map((source) => [basename(source, ending), source]));

  const seen = new Set<string>();
  for (let round = named('.entry.ts'); Object.keys(round).length > 0; ) {
    const next: Record<string, string> = {};
    const remember = (name: string, source: string): void => {
      if (!seen.has(name)) next[name] = source;
      seen.add(name);
    };
    await bundle(round, {
      format: 'cjs',
      outExtension: { '.js': '.cjs' },
      supported: { 'dynamic-import': false },
      define: { 'import.meta.dirname': '__dirname', 'import.meta.url': '__filename' },
      plugins: [lazyBundles(root, remember)],
    });
    round = next;
  }
  const libraries = Object.fromEntries(LIBRARIES.map((name) => [name, join(root, `${name}.ts`)]));
  await bundle({ ...named('.plugin.ts'), ...libraries }, { format: 'esm' });
  return [...inputs];
}
