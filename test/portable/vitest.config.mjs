// The tests that need only Node and git, and so suit Windows and macOS too. `npm test` runs them with the rest.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: [
      'test/portable/*.test.ts',
      'test/unit/{convert-hooks,instructions,masking,mcp,report,settings}.test.ts',
      'test/property/{report,span-edits}.test.ts',
    ],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 180_000,
  },
});
