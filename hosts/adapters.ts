import type { Adapter } from './adapter.ts';
import { claude } from './claude/launch.ts';
import { codex } from './codex/launch.ts';
import type { HostName } from './detect.ts';
import { gemini } from './gemini/launch.ts';
import { opencode } from './opencode/launch.ts';
import { pi } from './pi/launch.ts';

export const ADAPTERS: Record<HostName, Adapter> = { pi, codex, claude, gemini, opencode };
