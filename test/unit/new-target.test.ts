import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { compileFunction } from 'node:vm';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { standingAlone } from '../../src/convert/converter.ts';
import { convertScope } from '../../src/convert/index.ts';
import { nothingExisting } from '../../src/model/existing.ts';
import { emptyScopeSetup } from '../../src/model/setup.ts';
import { entry } from '../support/convert.ts';

const ROOT = join(import.meta.dirname, '../..');

test('the target that the architecture page prints works as it stands', () => {
  const [, contents] = /```ts\n(\/\/ src\/targets\/[^]*?)```/.exec(
    readFileSync(join(ROOT, 'docs/architecture.md'), 'utf8'),
  );
  const stdin = { contents, loader: 'ts', resolveDir: join(ROOT, 'src/targets') };
  const [built] = buildSync({
    stdin,
    bundle: true,
    write: false,
    platform: 'node',
    mainFields: ['module', 'main'],
  }).outputFiles;
  const module = { exports: {} };
  compileFunction(built.text, ['module', 'require'])(module, createRequire(import.meta.url));
  const { kit } = module.exports;

  const fields = { scope: 'project', name: 'reviewer', description: 'Reviews.', prompt: 'Review.', frontmatter: {} };
  const setup = { ...emptyScopeSetup('project'), agents: [entry('agent', 'reviewer', 'reviewer.md', fields)] };
  const { items, outputs } = kit.render(convertScope(setup, standingAlone(kit, nothingExisting(kit.layout))));
  expect(items).toMatchObject([{ outcome: 'native', targets: ['kit/agents/reviewer.toml'] }]);
  expect(outputs).toMatchObject([
    { path: 'kit/agents/reviewer.toml', content: expect.stringMatching(/^name = "reviewer"/) },
  ]);
});
