// Makes the hub's web app: one script, one style sheet, a service worker, and the files of hub/web/static/.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

/** Returns every file that went into it, relative to the root. */
export async function buildWeb(root: string, folder: string): Promise<string[]> {
  const source = join(root, 'hub', 'web');
  cpSync(join(source, 'static'), folder, { recursive: true });
  const { metafile } = await build({
    entryPoints: [
      { in: join(source, 'main.tsx'), out: 'app' },
      { in: join(source, 'styles', 'app.css'), out: 'app' },
      { in: join(source, 'worker', 'worker.ts'), out: 'worker' },
    ],
    absWorkingDir: root,
    outdir: folder,
    bundle: true,
    minify: true,
    metafile: true,
    target: ['chrome111', 'firefox121', 'safari16.4'],
    logLevel: 'warning',
  });
  return Object.keys(metafile.inputs);
}
