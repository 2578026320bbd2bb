// Instructions, rules and auto memory reach the model through `AGENTS.md` or through the runtime.
import { posix } from 'node:path';
import { unique } from '../../base/collections.ts';
import { claudeToolsIn, lackingCounterpart } from '../../claude/rules/claude-tools.ts';
import { agentsMdText, blockBytes, roomFor, SIZE_KEY, type Room, holdsMarker } from '../../codex/agents-md.ts';
import type { CodexEvent } from '../../model/codex-events.ts';
import type { AgentsMdText, ConfigKey } from '../../model/converted.ts';
import { type Item, itemOf, type Result } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import type { Instruction, ScopeSetup } from '../../model/setup.ts';
import { holderOf, reachOf, type TableInstruction } from '../../model/table/instructions.ts';
import type { TargetTraits } from '../../model/target.ts';
import { alongside, type Context, type Converted } from '../converter.ts';
import { instructionGlossary } from '../glossary.ts';
import {
  anchored,
  isReadInPlace,
  placer,
  type Placement,
  canTakeBlock,
  codexFileOf,
  firstFallbackName,
} from './placement.ts';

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
  // The home's file does not count against the limit.
  const roomWith = (added: number): Room =>
    context.target.isEverywhere || !context.target.agentsMd
      ? { fits: true }
      : roomFor(Buffer.byteLength(ownText) + added, context.existing);

  const takesBlock = canTakeBlock(setup, context);
  if (takesBlock && isReadAsFallback(placed, paragraphs, context)) return asFallback(placed, context);
  const wanted = blockOf(placed, paragraphs);
  const text = takesBlock ? agentsMdText(wanted) : '';
  const block = text && roomWith(blockBytes(text)).fits ? wanted : undefined;
  const room = roomWith(block ? blockBytes(text) : 0);

  const isInjected = ({ placement: { by } }: Placed): boolean => by === 'runtime' || (by === 'block' && !block);
  const instructions = [
    ...hiddenFromPerson(context),
    ...placed.filter(isInjected).map(({ instruction }) => instructionRow(instruction, context.target)),
    ...paragraphs.filter((paragraph) => !block || holdsMarker(paragraph)).map(ownParagraph),
  ];
  const resultOf = (one: Placed): Result => {
    if (isInjected(one)) {
      const needs = isReadInPlace(one.instruction, context.target) ? [one.instruction.source.path] : undefined;
      return { outcome: 'wrapped', into: ['table'], needs };
    }
    if (one.placement.by === 'codex') return readByCodex(one.placement.file, room);
    if (one.placement.by === 'block' && block) return { outcome: 'native', into: ['agentsMd'] };
    return one.instruction.text.trim()
      ? { outcome: 'native' }
      : { outcome: 'skipped', notes: [note('instruction-empty')] };
  };
  const isReadByCodex = block !== undefined || placed.some(({ placement }) => placement.by === 'codex');
  return {
    items: placed.map((one) => itemOf(one.instruction, withToolNote(one.instruction, resultOf(one)))),
    agentsMd: block,
    config: isReadByCodex ? sizeKey(room) : [],
    table: instructions.length > 0 ? { instructions } : {},
    events: eventsFor(instructions),
  };
}

/** The outcome and target of an item that becomes a paragraph of `guidance`. */
export function guidanceResult(setup: ScopeSetup, context: Context): Result {
  return canTakeBlock(setup, context)
    ? { outcome: 'native', into: ['agentsMd'] }
    : { outcome: 'wrapped', into: ['table'] };
}

function withToolNote({ text }: Instruction, result: Result): Result {
  const lacking = lackingCounterpart(claudeToolsIn(text));
  return lacking ? { ...result, notes: [...(result.notes ?? []), note('instruction-claude-tools', lacking)] } : result;
}

function blockOf(placed: Placed[], paragraphs: string[]): AgentsMdText {
  const sections = new Map<string, AgentsMdText['sections'][number]>();
  const later: AgentsMdText['later'] = [];
  for (const { instruction, placement } of placed) {
    const { realPath, source, importedBy } = instruction;
    const [text, reach] = [trimmed(instruction.text), reachOf(instruction)];
    if (placement.by === 'block' && !sections.has(text)) sections.set(text, { file: realPath, text });
    if (placement.by === 'runtime' && reach && !importedBy && !holdsMarker(source.path + reach))
      later.push({ file: source.path, reach });
  }
  return { sections: [...sections.values()], later, paragraphs: paragraphs.filter((one) => !holdsMarker(one)) };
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
    config: sizeKey(room),
  };
}

function readByCodex(file: string, { fits, limit }: Room): Result {
  const notes = fits ? [] : [note('instruction-cut', undefined, `${SIZE_KEY} = ${limit}`)];
  return { outcome: 'native', targets: [file], notes };
}

function sizeKey({ fits, limit }: Room): ConfigKey[] {
  return fits && limit ? [{ key: [SIZE_KEY], value: limit }] : [];
}

/** A git-ignored `AGENTS.override.md` hides the project's `AGENTS.md` from this person alone. */
function hiddenFromPerson(context: Context): TableInstruction[] {
  const { project } = alongside(context);
  if (!project || context.existing.agentsOverride === undefined) return [];
  if (project.existing.agentsOverride !== undefined) return [];
  const isHidden = ({ into, targets }: Item): boolean => into?.includes('agentsMd') || targets.includes('AGENTS.md');
  const hidden = new Set(project.items.filter(isHidden).map(({ id }) => id));
  return [
    ...project.setup.instructions.filter(({ id }) => hidden.has(id)).map((one) => instructionRow(one, project)),
    ...project.guidance.map(ownParagraph),
  ];
}

function instructionRow(instruction: Instruction, output: Pick<TargetTraits, 'isShared'>): TableInstruction {
  const { realPath: file, folder, paths, text } = instruction;
  return { file, folder, paths, lines: isReadInPlace(instruction, output) ? undefined : trimmed(text).split('\n') };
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

/** The table holds only the folder. The runtime reads the index when a conversation or a subagent starts. */
export function convertMemory({ memories: [memory] }: ScopeSetup, context: Context): Converted {
  if (!memory) return {};
  const { path } = memory.source;
  const notes = [note('instruction-memory-read-live')];
  return {
    items: [itemOf(memory, { outcome: 'wrapped', into: ['table'], needs: [path], notes })],
    table: { memory: { folder: posix.dirname(context.target.forTable(path)) } },
    events: ['SessionStart', 'SubagentStart'],
  };
}
