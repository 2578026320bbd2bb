// Instructions, rules and auto memory reach the model through `AGENTS.md` or through the runtime.
import { posix } from 'node:path';
import { applying, uniqueBy, unique } from '../base/collections.ts';
import { objectAt } from '../base/json.ts';
import { claudeToolsIn, glossaryOf, unexplained } from '../claude/rules/claude-tools.ts';
import { MARKDOWN_FILE } from '../claude/rules/instruction-text.ts';
import { agentsMdText, blockBytes, roomFor, SIZE_KEY, type Room, holdsMarker } from '../codex/agents-md.ts';
import type { AgentsMdText, ConfigKey } from '../model/converted.ts';
import type { CodexEvent } from '../model/hooks.ts';
import { type Item, itemOf, type Result } from '../model/item.ts';
import { type OutputPath, isAgentsMd } from '../model/layout.ts';
import { note } from '../model/notes/index.ts';
import { type Instruction, type ScopeSetup, settingValue, type Setup } from '../model/setup.ts';
import { holderOf, reachOf, type TableInstruction } from '../model/table/instructions.ts';
import type { TargetTraits } from '../model/target.ts';
import { scopesAlongside, skillWordsFor, skillWordsOf, alongside, type Context, type Converted } from './converter.ts';

interface Placed extends Instruction {
  /**
   * How its text reaches the model. `codex`: Codex reads it in `readIn`, a file that is not ours. `block`: in our block,
   * where there is one. `nothing`: it holds only imports, or nothing at all.
   */
  by: 'codex' | 'block' | 'runtime' | 'nothing';
  readIn?: OutputPath;
}

/** The instruction file that Codex reads in this scope, whatever we do. */
interface CodexFile {
  path: OutputPath;
  text: string;
  realPath: string;
}

const AGENTS_MD_PLUGINS = ['cc-plugin-agents-md@builtin', 'agents-md@builtin'];

export function convertInstructions(context: Context, guidance: string[]): Converted {
  const { setup, target, existing } = context;
  const placed = anchored(setup.instructions).map(placer(context));
  const ownText = codexFileOf(context)?.text ?? '';
  const isHeld = holderOf(ownText);
  const paragraphs = unique([...guidance, ...instructionGlossary(context, guidance)]).filter((one) => !isHeld(one));
  const takesBlock = canTakeBlock(context);
  const fallback = takesBlock && paragraphs.length === 0 && asFallback(context);
  if (fallback) return fallback;

  // The home's file does not count against the limit.
  const roomWith = (added: number): Room =>
    target.isEverywhere || !target.agentsMd ? { fits: true } : roomFor(Buffer.byteLength(ownText) + added, existing);
  const wanted = blockOf(placed, paragraphs);
  const text = takesBlock ? agentsMdText(wanted) : '';
  const block = text && roomWith(blockBytes(text)).fits ? wanted : undefined;
  const room = roomWith(block ? blockBytes(text) : 0);

  const isInjected = ({ by }: Placed): boolean => by === 'runtime' || (by === 'block' && !block);
  const instructions = [
    ...hiddenFromPerson(context),
    ...placed.filter(isInjected).map((one) => instructionRow(one, target)),
    ...paragraphs.filter((paragraph) => !block || holdsMarker(paragraph)).map(ownParagraph),
  ];
  const resultOf = (one: Placed): Result => {
    if (isInjected(one))
      return { outcome: 'wrapped', into: ['table'], needs: isReadInPlace(one, target) ? [one.source.path] : undefined };
    if (one.readIn) return readByCodex(one.readIn, room);
    if (one.by === 'block') return { outcome: 'native', into: ['agentsMd'] };
    return { outcome: 'native', notes: [!one.text.trim() && note('instruction-empty')] };
  };
  return {
    items: placed.map((one) => itemOf(one, resultOf(one))),
    agentsMd: block,
    config: block || placed.some(({ by }) => by === 'codex') ? sizeKey(room) : [],
    table: { instructions },
    events: eventsFor(instructions),
  };
}

/** The outcome and target of an item that becomes a paragraph of `guidance`. */
export function guidanceResult(context: Context): Result {
  return canTakeBlock(context) ? { outcome: 'native', into: ['agentsMd'] } : { outcome: 'wrapped', into: ['table'] };
}

function blockOf(placed: Placed[], paragraphs: string[]): AgentsMdText {
  const sections = placed.flatMap(({ by, realPath, text }) =>
    by === 'block' ? { file: realPath, text: trimmed(text) } : [],
  );
  const later = placed.flatMap((one) => {
    const [file, reach] = [one.source.path, reachOf(one)];
    return one.by === 'runtime' && reach && !one.importedBy && !holdsMarker(file + reach) ? { file, reach } : [];
  });
  return {
    sections: uniqueBy(sections, ({ text }) => text),
    later,
    paragraphs: paragraphs.filter((one) => !holdsMarker(one)),
  };
}

/** Where Codex is set to read `CLAUDE.md` for want of an `AGENTS.md`, and that file is all there is to say. */
function asFallback(context: Context): Converted | undefined {
  const [only, other] = context.setup.instructions;
  if (only?.source.path !== 'CLAUDE.md' || other) return undefined;
  if (context.existing.agentsMd || firstFallbackName(context) !== 'CLAUDE.md') return undefined;
  // The file on disk also has what Claude strips, so it gets twice the room of its text.
  const room = roomFor(2 * Buffer.byteLength(only.text), context.existing);
  return { items: [itemOf(only, readByCodex(only.source.path, room))], config: sizeKey(room) };
}

function readByCodex(file: string, { fits, limit }: Room): Result {
  const cut = !fits && note('instruction-cut', undefined, `${SIZE_KEY} = ${limit}`);
  return { outcome: 'native', targets: [file], notes: [cut] };
}

function sizeKey({ fits, limit }: Room): ConfigKey[] {
  return fits && limit ? [{ key: [SIZE_KEY], value: limit, reason: 'Codex would cut the instructions short.' }] : [];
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
  const early: CodexEvent[] = instructions.some(({ paths }) => !paths) ? ['SessionStart', 'SubagentStart'] : [];
  return applying(...early, 'PostCompact', instructions.some(({ folder, paths }) => folder ?? paths) && 'PostToolUse');
}

/** Keeps the first line's indent, which means something in Markdown. */
function trimmed(text: string): string {
  return text.replace(/^\n+/, '').trimEnd();
}

/** A personal import that is no prose, such as `@.env`, may hold secrets, so its text is copied nowhere. */
function isReadInPlace({ importedBy, realPath }: Instruction, { isShared }: Pick<TargetTraits, 'isShared'>): boolean {
  return !isShared && importedBy !== undefined && !MARKDOWN_FILE.test(realPath);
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

function placer(context: Context): (instruction: Instruction) => Placed {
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
    const { text, realPath, folder, paths } = instruction;
    if (file && (target.forTable(realPath) === target.forTable(file.realPath) || isHeld(text)))
      return { ...instruction, by: 'codex', readIn: file.path };
    if (/^(\.\.\/)+AGENTS\.md$/.test(realPath) && Object.hasOwn(existing.otherAgentsMdSizes, realPath))
      return { ...instruction, by: 'codex', readIn: realPath };
    const words = text.split(/\s+/).filter(Boolean);
    if (words.length === 0 || (importers.has(instruction.id) && words.every((word) => word.startsWith('@'))))
      return { ...instruction, by: 'nothing' };
    // Only the runtime can see whether another folder's AGENTS.md has brought the same text.
    const mayComeTwice = isAncestors(instruction) || isAgentsMd(realPath);
    const isConditional = (folder ?? paths) !== undefined;
    const needsRuntime =
      mayComeTwice || isConditional || isReadInPlace(instruction, target) || holdsMarker(text + realPath);
    return { ...instruction, by: needsRuntime ? 'runtime' : 'block' };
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
  const wouldHideFallback = !file && (firstFallbackName(context) ?? 'CLAUDE.md') !== 'CLAUDE.md';
  return hasClaudeMd(setup) && !isLink && !wouldHideFallback && !options.injectInstructions;
}

function hasClaudeMd({ instructions }: ScopeSetup): boolean {
  return instructions.some(({ source }) => ['CLAUDE.md', '.claude/CLAUDE.md'].includes(source.path));
}

/** The first file that Codex is set to read in a folder with no `AGENTS.md`. */
function firstFallbackName({ existing }: Context): string | undefined {
  const names = existing.config.project_doc_fallback_filenames;
  return Array.isArray(names) && typeof names[0] === 'string' ? names[0] : undefined;
}

/** Whether something personal makes Claude read the project's `AGENTS.md`, where its committed files alone would not. */
export function personAlsoReadsAgentsMd({ project, user, local }: Setup): boolean {
  const readsIt = ({ instructions }: ScopeSetup): boolean => instructions.flatMap(filesReadWith).includes('AGENTS.md');
  if (readsIt(project) || !hasClaudeMd(project)) return false;
  const configs = settingValue(user, 'pluginConfigs');
  const choices = AGENTS_MD_PLUGINS.map((key) => objectAt(configs, key, 'options').instructionFiles);
  return choices.includes('claude-md-and-agents-md') || readsIt(local);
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
  const tools = claudeToolsIn([instructionText(context.setup), ...guidance].join('\n'), skillWordsFor(context));
  return glossaryOf(unexplained(tools, glossaryFor(scopesAlongside(context).map(({ setup }) => setup))));
}

/** What the instructions of these scopes explain, to the model and to each of its subagents. */
export function glossaryFor(setups: ScopeSetup[]): string {
  return glossaryOf(claudeToolsIn(setups.map(instructionText).join('\n'), skillWordsOf(setups))).join('');
}

function instructionText({ instructions }: ScopeSetup): string {
  return instructions.map(({ text }) => text).join('\n');
}

/** The table holds only the folder. The runtime reads the index when a conversation or a subagent starts. */
export function convertMemory({ setup, target }: Context): Converted {
  const [memory] = setup.memories;
  if (!memory) return {};
  const { path } = memory.source;
  const notes = [note('instruction-memory-read-live')];
  return {
    items: [itemOf(memory, { outcome: 'wrapped', into: ['table'], needs: [path], notes })],
    table: { memory: { folder: posix.dirname(target.forTable(path)) } },
    events: ['SessionStart', 'SubagentStart'],
  };
}
