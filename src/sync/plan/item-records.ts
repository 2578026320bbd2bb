// What a lock remembers of each item.
import { unique } from '../../base/collections.ts';
import { isJsonObject, objectsIn, type Json } from '../../base/json.ts';
import { canonicalJson } from '../../codex/json.ts';
import type { ScopeOutput } from '../../model/converted.ts';
import { isGuardHook } from '../../model/hooks.ts';
import { ruleId } from '../../model/item-ids.ts';
import type { Item } from '../../model/item.ts';
import { definitionOf } from '../../model/notes/index.ts';
import { isConverted } from '../../model/outcome.ts';
import type { ItemRecord, Unit, Wanted, Yielded } from '../../model/plan.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import { isGuardRule } from '../../model/table/guards.ts';
import { looseJson, passageHashes, INSTRUCTION_PASSAGES, shortContentHash } from './content.ts';

type Conversion = Pick<ScopeOutput, 'setup' | 'outputs' | 'table'>;

/** All that a converted unit wants. Its items are without their secrets, which the lock must not hold either. */
export function wantedOf(unit: Unit, converted: ScopeOutput, yielded: Yielded[]): Wanted {
  const { items, outputs } = converted;
  const excluded = items.filter(({ isExcluded }) => isExcluded).map(({ id }) => id);
  return {
    ...unit,
    items,
    outputs,
    sources: sourcesOf(converted),
    yielded,
    excluded,
    records: itemRecords(items, converted),
  };
}

export function sourcesOf({ items }: { items: Item[] }): string[] {
  return unique(items.filter(({ outcome }) => isConverted(outcome)).map(({ source }) => source.path)).sort();
}

/** A record changes only when the output or the report does, or `check` would fail for nothing. */
export function itemRecords(items: Item[], conversion: Conversion): ItemRecord[] {
  const definitions = definitionsOf(conversion.setup);
  const texts = copiedTexts(conversion);
  return items.map((item) => {
    const { id, outcome, label, becomes, targets, source, isGuard } = item;
    const isOn = isConverted(outcome);
    const notes = item.notes.filter(({ code }) => !definitionOf(code).isGeneral);
    const gaps = unique(notes.map(({ code }) => code).filter((code) => definitionOf(code).concern === 'guard'));
    const facts = [
      outcome,
      label,
      becomes,
      targets,
      source.path,
      notes,
      isOn && targets.length > 0 && definitions.get(id),
    ];
    const text = texts.get(id);
    const hashes = [
      shortContentHash(canonicalJson(JSON.parse(JSON.stringify(facts)) as Json)),
      ...(text === undefined ? [] : [passageHashes(text, INSTRUCTION_PASSAGES)]),
    ];
    const isLost = !isOn && gaps.length > 0;
    return {
      id,
      source: isOn ? source.path : undefined,
      guard: isLost ? 'off' : isOn && (isGuard === true || gaps.length > 0) ? 'on' : undefined,
      gaps: gaps.length > 0 ? gaps.sort() : undefined,
      hash: hashes.join(' '),
    };
  });
}

/** The guards of a table, for a lock that is gone or of the first format, which has no records. */
export function guardsOfTable(text: string): ItemRecord[] {
  const table = looseJson(text);
  if (!isJsonObject(table)) return [];
  const ids = [
    ...objectsIn(table.hooks).map(
      ({ id, event, handler }) => isJsonObject(handler) && isGuardHook({ event, handler }) && id,
    ),
    ...objectsIn(table.permissions).map(
      ({ list, rule }) =>
        typeof list === 'string' && typeof rule === 'string' && isGuardRule({ list }) && ruleId(list, rule),
    ),
  ];
  return ids.filter((id) => typeof id === 'string').map((id) => ({ id, guard: 'on' }));
}

/** What goes into files that many items share. */
function definitionsOf({ hooks, servers, settings, agents }: ScopeSetup): Map<string, unknown> {
  return new Map<string, unknown>([
    ...hooks.map(({ id, event, matcher, handler }) => [id, [event, matcher, handler]] as const),
    ...servers.map(({ id, transport, rest }) => [id, [transport, rest]] as const),
    ...settings.map(({ id, value }) => [id, value] as const),
    ...agents.map(({ id, frontmatter }) => [id, [frontmatter.tools, frontmatter.disallowedTools]] as const),
  ]);
}

/** The text of those instructions and styles that the block or the table holds, and that are not read in place. */
function copiedTexts({ setup, outputs, table }: Conversion): Map<string, string> {
  const copies = new Set(
    [
      ...outputs.flatMap((output) => (output.type === 'block' ? output.text.split('\n') : [])),
      ...(table.instructions ?? []).flatMap(({ lines }) => lines ?? []),
    ].map((line) => line.trim()),
  );
  const isCopied = (text: string): boolean =>
    text.split('\n').every((line) => line.trim() === '' || copies.has(line.trim()));
  const texts = [...setup.instructions, ...setup.outputStyles.map(({ id, body }) => ({ id, text: body }))];
  return new Map(texts.filter(({ text }) => isCopied(text)).map(({ id, text }) => [id, text]));
}
