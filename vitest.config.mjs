// `npm test` runs the project `quick`, and `npm run test:all` both.
import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

/** All that needs the real CLIs, but for one scenario of each kind. */
const MATRIX = ['test/real/**/*.test.ts', 'test/parity/**/!(codex-quick).test.ts'];
/** The quick project plays only a sample of their long sweeps. */
const SWEEPS = ['test/cli', 'test/property']
  .flatMap((folder) => readdirSync(folder).map((name) => `${folder}/${name}`))
  .filter((path) => path.endsWith('.test.ts') && readFileSync(path, 'utf8').includes('support/sample.ts'));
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
        env: { QUICK_TESTS: '1' },
      }),
      project('matrix', { include: [...MATRIX, ...SWEEPS] }),
    ],
  },
});
