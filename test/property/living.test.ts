// Random edits to the source and to the Codex side, between runs of apply and undo.
import { expect, test, vi } from 'vitest';
import { findPlaces } from '../../src/cli/request.ts';
import { planRemoval, planRun, writeRun } from '../../src/cli/run.ts';
import { parseToml, valueAt } from '../../src/codex/toml.ts';
import { SCOPES } from '../../src/model/layout.ts';
import { hooks, servers, skill } from '../support/claude-files.ts';
import { makeSandbox } from '../support/sandbox.mjs';
import fc from 'fast-check';
import { draws } from '../support/sample.ts';

vi.mock('../../src/cli/installed.ts', () => ({
  VERSION: '1.0.0',
  readPrograms: () => ({ runtime: 'runtime', entryScript: 'script', mcpLauncher: 'launcher', mcpRelay: 'relay' }),
}));

const name = fc.constantFrom('a', 'b');
const names = fc.subarray(['a', 'b']);
const top = fc.constantFrom('', '~/');

const sourceEdit = fc.oneof(
  fc.tuple(top, name, fc.option(name, { freq: 3 })).map(([at, one, body]) => ({
    [`${at}.claude/skills/${one}/SKILL.md`]: body && skill(one, body),
    [`${at}.claude/skills/${one}/run`]: body && (body === 'a' ? '#!/bin/sh\n' : 'plain\n'),
  })),
  fc
    .tuple(top, fc.constantFrom('commands', 'agents'), name, fc.option(name, { freq: 3 }))
    .map(([at, kind, one, body]) => ({
      [`${at}.claude/${kind}/${one}.md`]: body && skill(one, body),
    })),
  fc.tuple(top, fc.option(name, { freq: 3 })).map(([at, text]) => ({ [`${at}.claude/CLAUDE.md`]: text })),
  fc
    .tuple(
      fc.constantFrom('.claude/settings.json', '~/.claude/settings.json', '.claude/settings.local.json'),
      names,
      names,
      names,
    )
    .map(([path, commands, denied, variables]) => ({
      [path]: {
        ...hooks(Object.fromEntries(commands.map((one) => [one === 'a' ? 'Stop' : 'PreToolUse', `echo ${one}`]))),
        permissions: { deny: denied.map((one) => `Bash(${one}:*)`) },
        env: Object.fromEntries(variables.map((one) => [one.toUpperCase(), one])),
      },
    })),
  fc.tuple(fc.constantFrom('.mcp.json', '~/.claude.json'), names).map(([path, all]) => ({ [path]: servers(...all) })),
);

/** Each makes one edit, and returns a test that it is still there. */
const FOREIGN_EDITS = {
  file(box, at, id) {
    const path = `${at}${['.agents/skills/a/', '.codex/agents/', '.codex/rules/'][id % 3]}theirs-${id}.txt`;
    box.write({ [path]: 'theirs' });
    return () => box.text(path) === 'theirs';
  },
  prose(box, at, id) {
    const path = at ? '~/.codex/AGENTS.md' : 'AGENTS.md';
    box.write({ [path]: id % 2 ? `Theirs ${id}.\n${box.text(path)}` : `${box.text(path)}\nTheirs ${id}.\n` });
    return () => box.text(path).includes(`Theirs ${id}.`);
  },
  table(box, at, id) {
    const path = `${at}.codex/config.toml`;
    const text = `# about ${id}\n[mcp_servers.theirs${id}]\nurl   = 'u' # odd spacing`;
    box.write({ [path]: `${box.text(path)}\n${text}\n` });
    return () => box.text(path).includes(text);
  },
  keyInOurTable(box, at, id) {
    const path = `${at}.codex/config.toml`;
    const text = box.text(path).includes('[features]') ? box.text(path) : `${box.text(path)}\n[features]\n`;
    box.write({ [path]: text.replace('[features]', `$&\ntheirs${id} = true`) });
    return () => valueAt(parseToml(box.text(path)), ['features', `theirs${id}`]) === true;
  },
  hook(box, at, id) {
    const path = `${at}.codex/hooks.json`;
    const read = () => JSON.parse(box.text(path) || '{}');
    const file = read();
    const group = { hooks: [{ type: 'command', command: `theirs ${id}` }] };
    const position = ((file.hooks ??= {}).Stop ??= []).push(group) - 1;
    box.write({ [path]: JSON.stringify(file, null, id % 5) });
    return () => JSON.stringify(read().hooks.Stop[position]) === JSON.stringify(group);
  },
};

const step = fc.oneof(
  { weight: 4, arbitrary: fc.record({ source: sourceEdit }) },
  { weight: 2, arbitrary: fc.record({ foreign: fc.constantFrom(...Object.keys(FOREIGN_EDITS)), at: top }) },
  { weight: 3, arbitrary: fc.record({ apply: fc.constantFrom(SCOPES, SCOPES, ['project'], ['user']) }) },
  { weight: 1, arbitrary: fc.record({ undo: fc.constantFrom(SCOPES, ['project', 'local'], ['user']) }) },
);

async function run(box, scopes, isUndo) {
  const request = { flags: {}, places: findPlaces(box.repo, box.env), scopes: [...scopes] };
  const planned = (isUndo ? planRemoval : planRun)(request);
  const { changes } = planned.plan;
  expect(changes.filter(({ action }) => action === 'conflict')).toEqual([]);
  writeRun(planned);
  return changes.map(({ action, path }) => `${action} ${path}`);
}

const isSource = (path) => /\.claude|\.mcp\.json/.test(path);
const part = (box, keep) => Object.fromEntries(Object.entries(box.snapshot()).filter(([path]) => keep(path)));

async function play(box, steps) {
  box.write({ '.gitignore': 'settings.local.json\n', '.claude/settings.json': {}, '~/.claude/settings.json': {} });
  const start = part(box, (path) => !isSource(path));
  const survivors = [];
  for (const [id, { source, foreign, at, apply, undo }] of [...steps, { apply: SCOPES }, { undo: SCOPES }].entries()) {
    if (source) box.write(source);
    if (foreign) survivors.push(FOREIGN_EDITS[foreign](box, at, id));
    if (!apply && !undo) continue;
    const sources = part(box, isSource);
    await run(box, apply ?? undo, Boolean(undo));
    expect(await run(box, apply ?? undo, Boolean(undo))).toEqual([]);
    expect(part(box, isSource)).toEqual(sources);
    expect(survivors.map((survives) => survives())).not.toContain(false);
  }
  const end = part(box, (path) => !isSource(path));
  expect(JSON.stringify(end).replaceAll(box.home, '')).not.toContain('cc2codex');
  if (survivors.length === 0) expect(end).toEqual(start);
}

test('foreign content always survives, a second run changes nothing, and undo leaves nothing of ours', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 20, size: 'max' }), async (steps) => {
      const box = makeSandbox();
      try {
        await play(box, steps);
      } finally {
        box.remove();
      }
    }),
    { numRuns: draws(40) },
  );
});
