import type { Grammar } from '../action.ts';
import { rm, rmdir, shred } from '../grammars/rm.ts';

/** Every built-in grammar but git's. */
export const builtInGrammars: Grammar[] = [rm, rmdir, shred];
