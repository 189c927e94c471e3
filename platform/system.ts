import { darwin } from './system/darwin.ts';
import type { System } from './system/facts.ts';
import { linux } from './system/linux.ts';

/** The operating system that this process runs on. */
export const system: System = process.platform === 'linux' ? linux : darwin;
