import { join } from 'node:path';
import { watch } from 'chokidar';
import { FOLDER, HOLDS_FILE } from './format.ts';

// Chokidar drops a change that comes within 50 ms of the last one, so the file is looked at again after that.
const SECOND_LOOK_MS = 120;
const POLL_MS = 2_000;

/**
 * Calls `changed` whenever the holds file of this working tree may have changed. Neither it nor its folder need exist.
 * Returns what ends the watch.
 */
export function watchHoldsFile(root: string, changed: () => void): () => Promise<void> {
  const wanted = new Set([root, join(root, FOLDER), join(root, HOLDS_FILE)]);
  let secondLook: NodeJS.Timeout | undefined;
  // Events can fail to come: on a network mount, or when editors and dev servers have used up the kernel's watches.
  const polling = setInterval(changed, POLL_MS).unref();
  const notice = (): void => {
    changed();
    clearTimeout(secondLook);
    secondLook = setTimeout(changed, SECOND_LOOK_MS).unref();
  };
  const watcher = watch(root, { ignored: (path) => !wanted.has(path), followSymlinks: false, ignoreInitial: true })
    .on('all', notice)
    .on('ready', notice)
    .on('error', notice);
  return () => {
    clearTimeout(secondLook);
    clearInterval(polling);
    return watcher.close();
  };
}
