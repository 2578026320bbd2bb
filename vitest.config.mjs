// `npm test` runs the project `quick`, and `npm run test:all` both. Every test file is in exactly one of them.
import { defineConfig } from 'vitest/config';

/** All that needs the real CLIs, but for one scenario of each kind. */
const MATRIX = ['test/real/**/*.test.ts', 'test/parity/**/!(codex-quick).test.ts'];
/** These have a config and a script of their own. */
const APART = ['test/install/**', 'test/platforms/**'];

const project = (name, test) => ({
  test: { name, setupFiles: ['test/support/setup.ts'], testTimeout: 180_000, maxConcurrency: 2, ...test },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      project('quick', {
        include: ['test/**/*.test.ts'],
        exclude: ['**/node_modules/**', ...APART, ...MATRIX],
        env: { COMPILED_CLI: '1' },
      }),
      project('matrix', { include: MATRIX }),
    ],
  },
});
