// Apart from the other tests, because these need root, Wine and PowerShell. run.mjs starts them.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/platforms/*.test.ts'], testTimeout: 300_000, hookTimeout: 300_000, maxConcurrency: 2 },
});
