// The scripts that one decision reads.
import type { ParseContext } from '../../parser/types.ts';
import type { PathIndex } from '../effects/path-index.ts';
import { destination } from '../locations.ts';
import type { World } from '../types.ts';
import { WorldFailure } from '../world-failure.ts';
import type { Mentions } from './mentions.ts';
import { isText } from './program-files.ts';

const LONG_SCRIPT_BYTES = 64 << 10;
/** Where version managers and hosts keep the long files that every command line sources. */
const IN_DOT_FOLDER = /\/\.[^/.][^/]*\//;

export class ScriptsRead {
  /** By path. The text that was handed in has none. */
  readonly texts = new Map<string | undefined, string>();
  readonly failures: WorldFailure[] = [];
  readonly context: Pick<ParseContext, 'readFile' | 'follows' | 'foldsNames'>;

  /**
   * Under the gate, a script's commands come as execs of their own, and parsing one takes tens of milliseconds. With
   * `filter`, a script is parsed only if it mentions a hold, and a long one only if it may source a held script.
   * One whose reading `paths` holds is left unread, since `explain` or a refusal would show its text.
   */
  constructor(world: World, filter?: Mentions, paths?: PathIndex) {
    const isWanted = (text: string, path: string): boolean => {
      if (!filter || text.length <= LONG_SCRIPT_BYTES) return true;
      return filter.maySourceHeld(text, path) && (!IN_DOT_FOLDER.test(path) || filter.scriptsIn(text).length > 0);
    };
    const readFile = (path: string): string | undefined => {
      try {
        if (paths?.hits({ operation: 'read', path: destination(path, world) }).length) return undefined;
        const text = isText(path, world) ? world.readText(path) : undefined;
        if (text === undefined || !isWanted(text, path)) return undefined;
        this.texts.set(path, text);
        return text;
      } catch (error) {
        if (!(error instanceof WorldFailure)) throw error;
        this.failures.push(error);
        return undefined;
      }
    };
    const follows = filter?.isWorthReading.bind(filter);
    this.context = { readFile, follows, foldsNames: world.foldsNames };
  }
}
