import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jsonSchemaText } from '../daemon/holds-file/format.ts';

writeFileSync(join(import.meta.dirname, '..', 'schemas', 'holds.schema.json'), jsonSchemaText());
