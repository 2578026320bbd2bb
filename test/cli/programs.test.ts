// The programs that are committed with a setup.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/binaries.mjs';

test.each(['runtime.mjs', 'mcp-launcher.mjs', 'mcp-relay.mjs'])(
  '%s has a header, and no line that floods a search',
  (name) => {
    const lines = readFileSync(join(ROOT, 'dist', name), 'utf8').split('\n');
    const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    expect(lines[0]).toContain(`${name} of cc2codex ${version}.`);
    expect(lines[2]).toContain('Licence: MIT');
    // A regular expression cannot be broken.
    expect(Math.max(...lines.map(({ length }) => length))).toBeLessThan(2000);
  },
);
