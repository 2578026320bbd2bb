// Instructions, rules and auto memory reach the model through `AGENTS.md` or through the runtime.
import { posix } from 'node:path';
import { unique } from '../base/collections.ts';
import { isJsonObject } from '../base/json.ts';
import { claudeToolsIn, lackingCounterpart, glossaryOf, unexplained } from '../claude/rules/claude-tools.ts';
import { agentsMdText, blockBytes, roomFor, SIZE_KEY, type Room, holdsMarker } from '../codex/agents-md.ts';
import type { CodexEvent } from '../model/hooks.ts';
import type { AgentsMdText, ConfigKey } from '../model/converted.ts';
import { type Item, itemOf, type Result } from '../model/item.ts';
import type { OutputPath } from '../model/layout.ts';
import { note } from '../model/notes/index.ts';
import { type Instruction, type ScopeSetup, settingValue, type Setup } from '../model/setup.ts';
import { holderOf, reachOf, type TableInstruction } from '../model/table/instructions.ts';
import type { TargetTraits } from '../model/target.ts';
import { alongside, type Context, type Converted, setupsFor } from './converter.ts';

const START_EVENTS: CodexEvent[] = ['SessionStart', 'SubagentStart', 'PostCompact'];

interface Placed {
  instruction: Instruction;
  placement: Placement;
}

/** How one file's text reaches the model. */
type Placement =
  /** Codex reads it in a file that is not ours. */
  | { by: 'codex'; file: OutputPath }
  /** In our block, where there is one. */
  | { by: 'block' }
  | { by: 'runtime' }
  /** It holds nothing but imports, or nothing at all. */
  | { by: 'nothing' };

const AGENTS_MD_PLUGINS = ['cc-plugin-agents-md@builtin', 'agents-md@builtin'];
const OWN_CLAUDE_MDS = ['CLAUDE.md', '.claude/CLAUDE.md'];

/** The instruction file that Codex reads in this scope, whatever we do. */
interface CodexFile {
  path: OutputPath;
  text: string;
  realPath: string;
}

export function convertInstructions(context: Context, guidance: string[]): Converted {
  const place = placer(context);
  const placed = anchored(context.setup.instructions).map((instruction) => ({
    instruction,
    placement: place(instruction),
  }));
  const ownText = codexFileOf(context)?.text ?? '';
  const isHeld = holderOf(ownText);
  const paragraphs = unique([...guidance, ...instructionGlossary(context, guidance)]).filter(
    (paragraph) => !isHeld(paragraph),
  );
  // The home's file does not count against the limit.
  const roomWith = (added: number): Room =>
    context.target.isEverywhere || !context.target.agentsMd
      ? { fits: true }
      : roomFor(Buffer.byteLength(ownText) + added, context.existing);

  const takesBlock = canTakeBlock(context);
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
export function guidanceResult(context: Context): Result {
  return canTakeBlock(context) ? { outcome: 'native', into: ['agentsMd'] } : { outcome: 'wrapped', into: ['table'] };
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
export function convertMemory(context: Context): Converted {
  const {
    memories: [memory],
  } = context.setup;
  if (!memory) return {};
  const { path } = memory.source;
  const notes = [note('instruction-memory-read-live')];
  return {
    items: [itemOf(memory, { outcome: 'wrapped', into: ['table'], needs: [path], notes })],
    table: { memory: { folder: posix.dirname(context.target.forTable(path)) } },
    events: ['SessionStart', 'SubagentStart'],
  };
}

function isConditional({ folder, paths }: Instruction): boolean {
  return folder !== undefined || paths !== undefined;
}

/** A personal import that is no prose, such as `@.env`, may hold secrets, so its text is copied nowhere. */
function isReadInPlace({ importedBy, realPath }: Instruction, { isShared }: Pick<TargetTraits, 'isShared'>): boolean {
  return !isShared && importedBy !== undefined && !/\.(md|markdown|mdx)$/i.test(realPath);
}

/** Claude matches the `paths` of a rule above the project from the folder that has the rule. */
function anchored(instructions: Instruction[]): Instruction[] {
  const folders = new Map<string | undefined, string | undefined>();
  return instructions.map((instruction) => {
    const { id, importedBy, source, paths } = instruction;
    const above = importedBy ? folders.get(importedBy) : /^((?:\.\.\/)*\.\.)\/\.claude\/rules\//.exec(source.path)?.[1];
    folders.set(id, above);
    return paths && above ? { ...instruction, folder: above } : instruction;
  });
}

function placer(context: Context): (instruction: Instruction) => Placement {
  const { setup, target, existing } = context;
  const file = codexFileOf(context);
  const isHeld = holderOf(file?.text ?? '');
  const byId = new Map(setup.instructions.map((instruction) => [instruction.id, instruction]));
  const importers = new Set(setup.instructions.map(({ importedBy }) => importedBy));
  const isAncestors = ({ importedBy = '', source }: Instruction): boolean => {
    const importer = byId.get(importedBy);
    return importer ? isAncestors(importer) : source.path.startsWith('../');
  };

  return (instruction) => {
    const { text, realPath } = instruction;
    if (file && (target.forTable(realPath) === target.forTable(file.realPath) || isHeld(text)))
      return { by: 'codex', file: file.path };
    if (/^(\.\.\/)+AGENTS\.md$/.test(realPath) && Object.hasOwn(existing.otherAgentsMdSizes, realPath))
      return { by: 'codex', file: realPath };
    const words = text.split(/\s+/).filter(Boolean);
    if (words.length === 0 || (importers.has(instruction.id) && words.every((word) => word.startsWith('@'))))
      return { by: 'nothing' };
    // Only the runtime can see whether another folder's AGENTS.md has brought the same text.
    const mayComeTwice = isAncestors(instruction) || /(^|\/)AGENTS\.md$/.test(realPath);
    const needsRuntime =
      mayComeTwice || isConditional(instruction) || isReadInPlace(instruction, target) || holdsMarker(text + realPath);
    return { by: needsRuntime ? 'runtime' : 'block' };
  };
}

function codexFileOf({ target: { agentsMd: path, isEverywhere }, existing }: Context): CodexFile | undefined {
  if (path === undefined) return undefined;
  const { agentsMd, agentsOverride } = existing;
  // In a project even an empty override hides its sibling.
  if (isEverywhere ? agentsOverride?.trim() : agentsOverride !== undefined) {
    const override = path.replace(/\.md$/, '.override.md');
    return { path: override, text: agentsOverride ?? '', realPath: override };
  }
  return agentsMd && { path, text: agentsMd.text, realPath: agentsMd.linksTo ?? path };
}

/** `AGENTS.md` gets no block of ours where Claude would read the block too, or Codex would not. */
function canTakeBlock(context: Context): boolean {
  const { setup, target, options } = context;
  const file = codexFileOf(context);
  if (target.agentsMd === undefined || (file && file.path !== target.agentsMd)) return false;
  const ours = [target.agentsMd, file?.realPath ?? target.agentsMd].map((path) => target.forTable(path));
  if (setup.instructions.flatMap(filesReadWith).some((path) => ours.includes(target.forTable(path)))) return false;
  if (target.isEverywhere) return true;

  const isLink = file !== undefined && file.realPath !== file.path;
  const hasClaudeMd = setup.instructions.some(({ source }) => OWN_CLAUDE_MDS.includes(source.path));
  const wouldHideFallback = !file && (firstFallbackName(context) ?? 'CLAUDE.md') !== 'CLAUDE.md';
  return hasClaudeMd && !isLink && !wouldHideFallback && !options.injectInstructions;
}

/** The first file that Codex is set to read in a folder with no `AGENTS.md`. */
function firstFallbackName({ existing }: Context): string | undefined {
  const names = existing.config.project_doc_fallback_filenames;
  return Array.isArray(names) && typeof names[0] === 'string' ? names[0] : undefined;
}

/** Whether something personal makes Claude read the project's `AGENTS.md`, where its committed files alone would not. */
export function personAlsoReadsAgentsMd({ project, user, local }: Setup): boolean {
  const readsIt = ({ instructions }: ScopeSetup): boolean => instructions.flatMap(filesReadWith).includes('AGENTS.md');
  if (readsIt(project) || !project.instructions.some(({ source }) => OWN_CLAUDE_MDS.includes(source.path)))
    return false;
  const configs = settingValue(user, 'pluginConfigs');
  const readsBoth = AGENTS_MD_PLUGINS.some((key) => {
    const config = isJsonObject(configs) ? configs[key] : undefined;
    const options = isJsonObject(config) ? config.options : undefined;
    return isJsonObject(options) && options.instructionFiles === 'claude-md-and-agents-md';
  });
  return readsBoth || readsIt(local);
}

/** The file itself, and each `AGENTS.md` that it imports: a missing one would be read as soon as we made it. */
function filesReadWith({ source, realPath, text }: Instruction): string[] {
  const imports = [...text.matchAll(/(?:^|[\s*])@([^\s@]{0,200}AGENTS\.md)/g)].map(([, path = '']) =>
    /^[~/]/.test(path) ? path : posix.join(posix.dirname(realPath), path),
  );
  return [source.path, realPath, ...imports];
}

/** The paragraph for the tools that this scope's instructions name, and that no scope in force with it explains. */
function instructionGlossary(context: Context, guidance: string[]): string[] {
  const others = setupsFor(context).filter((other) => other !== context.setup);
  return glossaryOf(
    unexplained(claudeToolsIn([instructionText(context.setup), ...guidance].join('\n')), glossaryFor(others)),
  );
}

/** What the instructions of these scopes explain, to the model and to each of its subagents. */
export function glossaryFor(setups: ScopeSetup[]): string {
  return glossaryOf(claudeToolsIn(setups.map(instructionText).join('\n'))).join('');
}

function instructionText({ instructions }: ScopeSetup): string {
  return instructions.map(({ text }) => text).join('\n');
}
