import { unique } from '../../base/collections.ts';
import type { CodexEvent } from '../../model/codex-events.ts';
import { itemOf, type Result } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import { BLOCK_END, BLOCK_START, type Output } from '../../model/output.ts';
import type { Instruction, ScopeSetup } from '../../model/setup.ts';
import { holderOf, reachOf, sectionOf, type TableInstruction } from '../../model/table/instructions.ts';
import { claudeToolsIn, lackingCounterpart } from '../../claude/rules/claude-tools.ts';
import type { Context, Converted } from '../converter.ts';
import { instructionGlossary } from './glossary.ts';
import { anchored, holdsMarker, isConditional, isReadInPlace, placer, type Placement } from './placement.ts';
import { blockPathOf, codexFileOf, firstFallbackName } from './route.ts';
import { roomFor, SIZE_KEY, type Room } from './size.ts';

const INDEX_LEAD =
  'More instructions appear when you first read or change the files below. If they do not, read them yourself.';
const START_EVENTS: CodexEvent[] = ['SessionStart', 'SubagentStart', 'PostCompact'];

interface Placed {
  instruction: Instruction;
  placement: Placement;
}

export function convertInstructions(setup: ScopeSetup, context: Context, guidance: string[]): Converted {
  const place = placer(setup, context);
  const placed = anchored(setup.instructions).map((instruction) => ({ instruction, placement: place(instruction) }));
  const ownText = codexFileOf(context)?.text ?? '';
  const isHeld = holderOf(ownText);
  const paragraphs = unique([...guidance, ...instructionGlossary(setup, context, guidance)]).filter(
    (paragraph) => !isHeld(paragraph),
  );
  const isProject = setup.scope === 'project';
  const roomWith = (added: string): Room =>
    isProject ? roomFor(Buffer.byteLength(ownText + added), context.existing) : { fits: true };

  const path = blockPathOf(setup, context);
  if (path && isReadAsFallback(placed, paragraphs, context)) return asFallback(placed, context);
  const wanted = path ? blockText(placed, paragraphs) : '';
  const markedUp = `\n\n${BLOCK_START}\n\n${wanted}\n\n${BLOCK_END}\n`;
  const block = path && wanted && roomWith(markedUp).fits ? { path, text: wanted } : undefined;
  const room = roomWith(block ? markedUp : '');

  const isInjected = ({ placement: { by } }: Placed): boolean => by === 'runtime' || (by === 'block' && !block);
  const instructions = [
    ...hiddenFromPerson(setup, context),
    ...placed.filter(isInjected).map(({ instruction }) => tableRow(instruction)),
    ...paragraphs.filter((paragraph) => !block || holdsMarker(paragraph)).map(ownParagraph),
  ];
  const resultOf = (one: Placed): Result => {
    if (isInjected(one)) {
      const needs = isReadInPlace(one.instruction) ? [one.instruction.source.path] : undefined;
      return { outcome: 'wrapped', targets: [context.layout.table], needs };
    }
    if (one.placement.by === 'codex') return readByCodex(one.placement.file, room);
    if (one.placement.by === 'block' && block) return { outcome: 'native', targets: [block.path] };
    return one.instruction.text.trim()
      ? { outcome: 'native' }
      : { outcome: 'skipped', notes: [note('instruction-empty')] };
  };
  const isReadByCodex = block !== undefined || placed.some(({ placement }) => placement.by === 'codex');
  return {
    items: placed.map((one) => itemOf(one.instruction, withToolNote(one.instruction, resultOf(one)))),
    outputs: [
      ...(block
        ? [{ type: 'block' as const, ...block, item: placed.find((one) => !isInjected(one))?.instruction.id }]
        : []),
      ...(isReadByCodex ? sizeOutputs(room, context) : []),
    ],
    table: instructions.length > 0 ? { instructions } : {},
    events: eventsFor(instructions),
  };
}

/** The outcome and target of an item that becomes a paragraph of `guidance`. */
export function guidanceResult(setup: ScopeSetup, context: Context): Result {
  const path = blockPathOf(setup, context);
  return path ? { outcome: 'native', targets: [path] } : { outcome: 'wrapped', targets: [context.layout.table] };
}

function withToolNote({ text }: Instruction, result: Result): Result {
  const lacking = lackingCounterpart(claudeToolsIn(text));
  return lacking ? { ...result, notes: [...(result.notes ?? []), note('instruction-claude-tools', lacking)] } : result;
}

function blockText(placed: Placed[], paragraphs: string[]): string {
  const sections = new Map<string, string>();
  const index: string[] = [];
  for (const { instruction, placement } of placed) {
    const text = trimmed(instruction.text);
    if (placement.by === 'block' && !sections.has(text))
      sections.set(text, sectionOf({ file: instruction.realPath }, text));
    if (placement.by === 'runtime' && isConditional(instruction) && !instruction.importedBy)
      index.push(`- \`${instruction.source.path}\`, for ${reachOf(instruction)}`);
  }
  const rows = index.filter((row) => !holdsMarker(row));
  return [
    ...sections.values(),
    ...(rows.length > 0 ? [`${INDEX_LEAD}\n\n${rows.join('\n')}`] : []),
    ...paragraphs.filter((paragraph) => !holdsMarker(paragraph)),
  ].join('\n\n');
}

/** Codex is set to read `CLAUDE.md` where there is no `AGENTS.md`, and that file is all there is to say. */
function isReadAsFallback(placed: Placed[], paragraphs: string[], context: Context): boolean {
  const isAlone = paragraphs.length === 0 && placed.length === 1 && placed[0]?.instruction.source.path === 'CLAUDE.md';
  return isAlone && !context.existing.agentsMd && firstFallbackName(context) === 'CLAUDE.md';
}

function asFallback(placed: Placed[], context: Context): Converted {
  // The file on disk also has what Claude strips, so it gets twice the room of its text.
  const room = roomFor(2 * Buffer.byteLength(placed[0]?.instruction.text ?? ''), context.existing);
  return {
    items: placed.map(({ instruction }) => itemOf(instruction, readByCodex(instruction.source.path, room))),
    outputs: sizeOutputs(room, context),
  };
}

function readByCodex(file: string, { fits, limit }: Room): Result {
  const notes = fits ? [] : [note('instruction-cut', undefined, `${SIZE_KEY} = ${limit}`)];
  return { outcome: 'native', targets: [file], notes };
}

function sizeOutputs({ fits, limit }: Room, { layout }: Context): Output[] {
  return fits && limit ? [{ type: 'key', path: layout.config, key: [SIZE_KEY], value: limit }] : [];
}

/** A git-ignored `AGENTS.override.md` hides the project's `AGENTS.md` from this person alone. */
function hiddenFromPerson({ scope }: ScopeSetup, { existing, personal }: Context): TableInstruction[] {
  const project = personal?.before.project;
  if (scope !== 'local' || !project || existing.agentsOverride === undefined) return [];
  if (project.existing.agentsOverride !== undefined) return [];
  const hidden = new Set(project.items.filter(({ targets }) => targets.includes('AGENTS.md')).map(({ id }) => id));
  return [
    ...project.setup.instructions.filter(({ id }) => hidden.has(id)).map(tableRow),
    ...project.guidance.map(ownParagraph),
  ];
}

function tableRow(instruction: Instruction): TableInstruction {
  const { realPath: file, folder, paths, text } = instruction;
  return { file, folder, paths, lines: isReadInPlace(instruction) ? undefined : trimmed(text).split('\n') };
}

function ownParagraph(text: string): TableInstruction {
  return { lines: text.split('\n') };
}

function eventsFor(instructions: TableInstruction[]): CodexEvent[] {
  if (instructions.length === 0) return [];
  return [
    ...(instructions.some(({ paths }) => !paths) ? START_EVENTS : ['PostCompact' as const]),
    ...(instructions.some(({ folder, paths }) => folder ?? paths) ? ['PostToolUse' as const] : []),
  ];
}

/** Keeps the first line's indent, which means something in Markdown. */
function trimmed(text: string): string {
  return text.replace(/^\n+/, '').trimEnd();
}
