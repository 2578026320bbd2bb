// The linter finds circles between files. This finds those between folders, whose files need not form one.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, it } from 'vitest';
import { slashed } from '../../src/base/paths.ts';

const SOURCE = join(import.meta.dirname, '../../src');

type Import = [from: string, to: string];

function importsOfSource(): Import[] {
  const files = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.ts'));
  return files.map(slashed).flatMap((file) => {
    const specifiers = readFileSync(join(SOURCE, file), 'utf8').matchAll(/(?:from |import\(?\s?)'(\.[^']+\.ts)'/g);
    return [...specifiers].map(([, path = '']): Import => [file, posix.join(posix.dirname(file), path)]);
  });
}

/** The two entries of one folder, files or folders, that an import leads from and to. */
function siblingsOf([from, to]: Import): Import {
  const [start, end] = [from.split('/'), to.split('/')];
  const depth = start.findIndex((name, index) => name !== end[index]) + 1;
  return [start.slice(0, depth).join('/'), end.slice(0, depth).join('/')];
}

/** The imports that are part of a circle. */
function inCircles(imports: Import[]): string[] {
  const steps = new Map<string, Set<string>>();
  for (const [from, to] of imports.map(siblingsOf)) steps.set(from, (steps.get(from) ?? new Set<string>()).add(to));
  const leadsBack = ([from, to]: Import): boolean => {
    const reached = new Set([to]);
    for (const entry of reached) for (const next of steps.get(entry) ?? []) reached.add(next);
    return reached.has(from);
  };
  return imports.filter((one) => leadsBack(siblingsOf(one))).map((one) => one.join(' -> '));
}

it('finds a circle between two folders, and none in a chain', () => {
  const chain: Import[] = [
    ['top/main.ts', 'top/a/one.ts'],
    ['top/a/one.ts', 'top/b/one.ts'],
    ['top/b/one.ts', 'top/types.ts'],
  ];
  expect(inCircles(chain)).toEqual([]);
  expect(inCircles([...chain, ['top/b/two.ts', 'top/a/two.ts']])).toEqual([
    'top/a/one.ts -> top/b/one.ts',
    'top/b/two.ts -> top/a/two.ts',
  ]);
});

it('has no import circle between the files and folders of src', () => {
  const imports = importsOfSource();
  expect(imports).toContainEqual(['base/git.ts', 'base/paths.ts']);
  expect(inCircles(imports)).toEqual([]);
});
