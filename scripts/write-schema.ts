import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jsonSchemaText } from '../daemon/holds-file/format.ts';
import { grammarSchemaText } from '../policy/grammar/schema.ts';

const folder = join(import.meta.dirname, '..', 'schemas');
writeFileSync(join(folder, 'holds.schema.json'), jsonSchemaText());
writeFileSync(join(folder, 'grammar.schema.json'), grammarSchemaText());
