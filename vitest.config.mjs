import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['**/node_modules/**', 'test/install/**', 'test/platforms/**'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 180_000,
    maxWorkers: 2,
    maxConcurrency: 2,
  },
});
