import { describe, expect, test } from 'vitest';
import { itemOf, KINDS } from '../../src/model/item.ts';
import { note, NOTES } from '../../src/model/notes/index.ts';
import { sortedItems, pluginVerdicts } from '../../src/report/findings.ts';
import { markdownReport } from '../../src/report/markdown.ts';
import { findingSections } from '../../src/report/terminal/items.ts';
import { setupVerdict } from '../../src/report/verdict.ts';

const SCREEN = { hasColour: false, width: 100, isVerbose: false };
const EXTRAS = { steps: ['One.', 'Two.', 'Three.', 'Four.'], remarks: ['A.', 'B.'] };

function item(id, codes = [], more = {}, outcome = 'wrapped') {
  const source = { id, kind: id.split('/')[0], scope: 'project', source: { path: 'a' }, label: '', notes: [] };
  return { ...itemOf(source, { outcome, notes: codes.map((code) => note(code, 'detail', 'a\nb')) }), ...more };
}
const report = (...items) => markdownReport('project', items, EXTRAS);
const unfolded = (text) => text.replace(/<details[^]*?<\/details>/g, '').split('\n');
const verdict = (items, machine) =>
  Object.fromEntries(
    setupVerdict(items, machine).map(({ lead, text, items: named }) => [
      lead,
      text ?? named.map(({ id }) => id).join(),
    ]),
  );

test('items are listed in the order of their kinds', () => {
  const items = KINDS.map((kind) => item(`${kind}/x`));
  expect(sortedItems(items.toReversed())).toEqual(items);
});

describe('the verdict', () => {
  const guard = (codes) => item('hook/PreToolUse/g', codes, { isGuard: true });

  test('says what was converted and what was not checked, and counts only for one machine', () => {
    const items = [guard(['guard-typed-input']), item('agent/a', ['agent-model']), item('agent/b')];
    expect(verdict(items, {})).toEqual({
      Converted: '1 hook, 2 agents',
      Differs: 'agent/a',
      Guards: '1 converted, within the limits that all guards have',
      'Not checked': expect.stringContaining('none was run'),
    });
    expect(verdict(items)).toEqual(verdict([...items, guard([]), item('skill/c', ['agent-model'])]));
  });

  test('names a guard that is lost, what needs a person and what is not converted', () => {
    expect(
      verdict([guard(['hook-no-event', 'hook-guard-lost']), item('mcp/db', ['import-leaked-value'])]),
    ).toMatchObject({
      Guards: expect.stringContaining('Codex lets through'),
      'Weaker guards': 'hook/PreToolUse/g',
      'Needs a person': 'mcp/db',
      'Not converted': 'hook/PreToolUse/g',
    });
  });

  test('does not vouch for a guard whose script is missing, or while the hooks are off', () => {
    expect(verdict([guard(['hook-script-missing'])])).toMatchObject({
      Guards: 'converted, but the setup has a faulty one',
      'Faulty source': 'hook/PreToolUse/g',
    });
    expect(verdict([guard([])], { hooksOff: 'off until trusted' }).Guards).toBe('1 converted, but off until trusted');
  });

  test.each([
    item('plugin/p', ['plugin-not-installed']),
    item('plugin/p', ['plugin-not-shipped']),
    item('plugin/p', ['source-unreadable']),
    item('plugin/p', ['excluded'], { isExcluded: true }),
    item('setting/a', ['source-invalid']),
    item('setting/a', ['excluded'], { isExcluded: true }),
    item('agent/big', ['source-over-limit']),
  ])('doubts the guards beside $id with $notes.0.code', (unread) => {
    expect(verdict([unread])).toMatchObject({ Guards: expect.stringContaining('not read'), 'Not read': unread.id });
    expect(verdict([unread, guard([])]).Guards).toBe('converted, but what was not read may hold some');
  });

  test('takes an agent that Claude ignores for a fault, and for no missed guard', () => {
    expect(verdict([item('agent/a', ['source-invalid'])])).toEqual({
      Converted: 'nothing',
      Guards: 'none found',
      'Faulty source': 'agent/a',
    });
  });

  test('has no doubt beside a plugin that is off, or that was read and then left out', () => {
    const left = ['plugin/p', 'skill/p:a'].map((id) => item(id, ['excluded'], { isExcluded: true, plugin: 'p' }));
    expect(verdict([item('plugin/q', ['source-turned-off']), ...left])).toEqual({
      Converted: 'nothing',
      Guards: 'none found',
    });
  });
});

test('with every note there is, on items of every kind, the verdict leads, each section is short and no item is lost', () => {
  const items = Object.keys(NOTES).flatMap((code, index) =>
    [0, 1, 2].map((copy) =>
      item(`${KINDS[index % KINDS.length]}/i${index}-${copy}`, [code], { plugin: `p${index % 20}` }),
    ),
  );
  const text = report(...items);
  const isUrgent = ({ notes }) => NOTES[notes[0].code].isUrgent;
  const shown = unfolded(text).join('\n');
  expect(items.filter((one) => isUrgent(one) && !shown.includes(`\`${one.id}\``))).toEqual([]);
  const sections = unfolded(report(...items.filter((one) => !isUrgent(one))))
    .join('\n')
    .split('\n## ');
  expect(sections.filter((section) => section.split('\n').length > 25)).toEqual([]);
  expect(unfolded(text).slice(0, 24).join('\n')).toMatch(/Weaker guards[^]*Not converted[^]*Needs a person/);
  expect(items.filter(({ id }) => !text.includes(`- \`${id}\` **`))).toEqual([]);
});

test('a general note is said once, and allow rules take one line with nothing to paste', () => {
  const allowed = ['permission-allow-command', 'permission-allow-mcp'].map((code) =>
    item(`permission/allow/${code.length}`, [code]),
  );
  const denied = ['a', 'b'].map((name) => item(`permission/deny/${name}`, ['guard-typed-input'], { isGuard: true }));
  const text = report(...allowed, ...denied);
  expect(text.split(NOTES['guard-typed-input'].message)).toHaveLength(2);
  expect(unfolded(text).filter((line) => /allow/i.test(line))).toHaveLength(1);
  expect(text).not.toContain('```');
});

test('a plugin has the verdict of its parts', () => {
  const part = (plugin, id, ...codes) => item(id, codes, { plugin });
  const items = [
    ...['fine', 'half', 'dead', 'odd'].map((name) => part(name, `plugin/${name}`)),
    part('fine', 'skill/fine:a'),
    part('half', 'skill/half:a'),
    part('half', 'hook/Setup/half:a', 'hook-no-event'),
    part('dead', 'hook/Stop/dead:a', 'hook-script-missing'),
    part('odd', 'agent/odd:a', 'agent-model'),
    item('plugin/gone', ['plugin-not-installed']),
  ];
  expect(Object.fromEntries(pluginVerdicts(items).map(({ name, verdict: word }) => [name, word]))).toEqual({
    fine: 'works',
    half: 'partly',
    dead: 'broken',
    odd: 'differs',
    gone: 'off',
  });
});

test("a fix that edits the source is offered for one's own plugin, and not for somebody else's", () => {
  const { fix } = NOTES['hook-no-event'];
  const views = (isForeign) => {
    const items = [item('hook/Setup/p:a', ['hook-no-event'], { plugin: 'p', isForeign })];
    return [
      report(...items),
      findingSections({ ...SCREEN, width: 999 }, items)
        .flat()
        .join('\n'),
    ];
  };
  for (const text of views(false)) expect(text).toContain(fix);
  for (const text of views(true)) expect(text).not.toContain(fix);
});

test('the terminal leads with what cannot wait, and then with what touches the most items', () => {
  const items = [
    item('mcp/a', ['mcp-unapproved']),
    ...['b', 'c'].map((name) => item(`plugin/${name}`, ['plugin-dependencies'])),
    item('mcp/z', ['import-leaked-value']),
  ];
  expect(
    findingSections({ ...SCREEN, isVerbose: true }, items)
      .flat()
      .join('\n'),
  ).toMatch(/mcp\/z[^]*plugin\/b[^]*mcp\/a/);
});
