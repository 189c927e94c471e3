import type { Adapter } from '../adapter.ts';
import type { HostName } from '../detect.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { pi } from './pi.ts';

export const ADAPTERS: Record<HostName, Adapter> = { pi, codex, claude, gemini, opencode };
