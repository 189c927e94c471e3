import { defineConfig } from 'vitest/config';

export default defineConfig({ test: { include: ['tests/transparency/*.test.ts'], testTimeout: 600_000 } });
