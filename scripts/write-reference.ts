import { readFileSync, writeFileSync } from 'node:fs';
import { referencePage } from './reference.ts';

const file = new URL('../docs/commands.md', import.meta.url);
writeFileSync(file, await referencePage(readFileSync(file, 'utf8')));
