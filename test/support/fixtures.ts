import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './binaries.mjs';
import { project } from './project.ts';

export const FIXTURES = readdirSync(join(ROOT, 'fixtures'), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

export const fixturePath = (name, part) => join(ROOT, 'fixtures', name, part);

/** A sandbox with the fixture's `project` committed, and its `home` as the home. */
export function fixture(name, { repoName = 'shop', withHome = true } = {}) {
  const box = project({}, repoName);
  for (const [part, to] of [['project', box.repo], ...(withHome ? [['home', box.home]] : [])]) {
    if (existsSync(fixturePath(name, part)))
      cpSync(fixturePath(name, part), to, { recursive: true, verbatimSymlinks: true });
  }
  box.commit();
  return box;
}
