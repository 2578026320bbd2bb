// Gives the model each instruction file when Claude would load it, as the file is now. It is told nothing twice in
// one context.
import { join, resolve, basename, dirname } from 'node:path';
import { applying } from '../../base/collections.ts';
import { textAt, statOf, realPathOf, forEachLine } from '../../base/disk.ts';
import { attempt } from '../../base/errors.ts';
import { indexTag } from '../../base/git.ts';
import { shortHash } from '../../base/hash.ts';
import { textsOf, textField, objectsIn, type JsonObject, parsedJson, objectAt } from '../../base/json.ts';
import { isWithin, pathWithin } from '../../base/paths.ts';
import {
  parseInstructionText,
  splitFrontmatter,
  withoutOurBlock,
  MARKDOWN_FILE,
} from '../../claude/rules/instruction-text.ts';
import { matchesPaths } from '../../claude/rules/permissions/paths.ts';
import {
  holderOf,
  replacementOf,
  sectionOf,
  type TableInstruction,
  filesWithSection,
} from '../../model/table/instructions.ts';
import { readLimits, fileMatcher } from '../guards/rules.ts';
import type { Invocation, ToolCall } from '../open/invocation.ts';
import { sandboxParagraph } from '../sandbox/limits.ts';
import type { Action } from '../tools/action.ts';

/** One file's text as it is now. */
interface Current {
  instruction: TableInstruction;
  text: string;
  /** The model has, or may have, an older text of it. */
  isEdited: boolean;
  /** This context has had another text of it from the runtime. */
  isAgain?: boolean;
}

interface LiveText {
  text: string;
  /** As written. */
  frontmatter?: string;
  /** The Markdown files that it imports from nearby, as absolute paths. */
  imports: string[];
}

const FILE_TOOLS = ['Read', 'Write', 'Edit'];
const MAX_IMPORT_HOPS = 4;

/** As for the CLI's reader. */
const MAX_INSTRUCTION_BYTES = 4 * 1024 * 1024;

/** What the model has in its context, by where it came from. */
interface ModelContext {
  agentsMd: string;
  /** Developer messages, as which all hook context arrives. */
  injected: string;
  /** The files that Codex has loaded for a `$name`. */
  typedSkills: string;
}

const COMPACTION = '"type":"compacted"';
const AGENTS_MD_MESSAGE = '# AGENTS.md instructions';
const SKILL_MESSAGE = '<skill>';

/** Frameworks keep suggesting the next command, and Codex's composer rejects it. */
const TYPING_PARAGRAPH =
  'Where a text names a skill or command as `/name`, the user types `$name` here, so suggest it that way. To run one yourself, read its `SKILL.md`.';

/**
 * The instructions that fall due with this event and that the model does not have yet, as their files now have them.
 * `untabled` are those that no table holds.
 */
export function instructionContext(
  invocation: Invocation,
  calls: ToolCall[] = [],
  untabled: TableInstruction[] = [],
): string[] {
  const { payload, state, projectDir } = invocation;
  const instructions = [...invocation.own.flatMap((table) => table.instructions ?? []), ...untabled];
  // Each agent has a context of its own, and a compaction starts that anew.
  const agent = `instructions:${payload.agent_id ?? 'main'}`;
  if (payload.hook_event_name === 'PostCompact') {
    state.write(agent, Date.now());
    return [];
  }

  const compactedAt = state.read(agent);
  // Codex has no start event for a subagent after its compaction, so its next tool call stands in.
  const isStart =
    /Start$|^UserPromptSubmit$/.test(payload.hook_event_name) ||
    (payload.agent_id !== undefined && compactedAt !== undefined);
  const files = filesUsedBy(calls);
  const known = new Set(instructions.flatMap(({ file }) => (file === undefined ? [] : invocation.resolve(file))));
  const hasSkills = payload.agent_id === undefined && invocation.all.some(({ skills }) => skills?.length);
  const ofRuntime = isStart ? applying(sandboxParagraph(invocation), hasSkills && TYPING_PARAGRAPH) : [];
  const due = [...instructions, ...ofRuntime.map((paragraph) => ({ lines: [paragraph] }))]
    .filter(
      (one) => (isStart && isDueAtStart(one, invocation)) || files.some((file) => isDueFor(one, file, projectDir)),
    )
    .flatMap((one) => withNewImports(invocation, one, known))
    .flatMap((current) => unlessGiven(invocation, `${agent}:${JSON.stringify(compactedAt)}`, current));
  if (due.length === 0) return [];

  const held = heldByModel(payload.transcript_path);
  const isInAgentsMd = holderOf(held.agentsMd);
  const inBlock = filesWithSection(held.agentsMd);
  return due.flatMap(({ instruction, text, isEdited, isAgain }) => {
    const hasSection = inBlock.includes(instruction.file ?? '');
    // An edit that only takes lines away leaves a text that the older one holds.
    if (isInAgentsMd(text) && !(isEdited && hasSection)) return [];
    if (instruction.live === 'held' && !isEdited && !hasSection) return [];
    const section = isEdited || hasSection ? replacementOf(instruction, text) : sectionOf(instruction, text);
    return held.injected.includes(section) && !isAgain ? [] : section;
  });
}

/** A file that cannot be read keeps the text that `apply` took from it. */
function withNewImports(
  invocation: Invocation,
  instruction: TableInstruction,
  known: Set<string>,
  hops = 0,
): Current[] {
  const { file, lines, live } = instruction;
  const applied = lines?.join('\n');
  if (file === undefined) return [{ instruction, text: applied ?? '', isEdited: false }];
  const path = invocation.resolve(file);
  if (!lines && !live) return [{ instruction, text: textAt(path)?.trim() ?? '', isEdited: false }];
  const now = liveText(invocation, path, instruction.within);
  if (!now) return applied === undefined ? [] : [{ instruction, text: applied, isEdited: false }];

  const isEdited = live === 'edited' || (applied !== undefined && applied.trim() !== now.text);
  // Only `apply` can match a new rule's `paths`, so until then the model gets them to read.
  const scoping = live === 'new' && !instruction.within && now.frontmatter ? `---\n${now.frontmatter}---\n` : '';
  const imports = (isEdited || live === 'new') && hops < MAX_IMPORT_HOPS ? now.imports : [];
  return [
    { instruction, text: scoping + now.text, isEdited },
    ...imports.flatMap((imported) => {
      if (known.has(imported)) return [];
      known.add(imported);
      const row = {
        file: pathWithin(invocation.projectDir, imported) ?? imported,
        live: 'new' as const,
        within: instruction.within,
      };
      return withNewImports(invocation, row, known, hops + 1);
    }),
  ];
}

/** Each text of a file once in one context, whichever entry comes first. */
function unlessGiven({ state, projectDir }: Invocation, context: string, current: Current): Current[] {
  const { instruction, text } = current;
  const hash = shortHash(text);
  const key = `${context}:${instruction.file === undefined ? hash : resolve(projectDir, instruction.file)}`;
  const given = textsOf(state.read(key));
  const isEdited = current.isEdited || given.length > 0;
  if (given.at(-1) === hash || (text === '' && !isEdited) || !state.claim(`${key}:${given.length}:${hash}`)) return [];
  state.write(key, [...given, hash]);
  return [{ ...current, isEdited, isAgain: given.length > 0 }];
}

export function filesUsedBy(calls: ToolCall[]): string[] {
  return calls.flatMap(({ name, input: { file_path: path } }) =>
    FILE_TOOLS.includes(name) && typeof path === 'string' ? [path] : [],
  );
}

/** Claude loads the files of every folder down to the one where it starts. */
export function isDueAtStart({ folder, paths }: TableInstruction, { projectDir, startDir }: Invocation): boolean {
  if (paths || folder === undefined) return !paths;
  return isWithin(startDir, join(projectDir, folder));
}

export function isDueFor({ folder, paths }: TableInstruction, file: string, projectDir: string): boolean {
  if (folder === undefined && !paths) return false;
  const path = pathWithin(join(projectDir, folder ?? '.'), file);
  return path !== undefined && (!paths || matchesPaths(paths, path));
}

/** To Claude, searching a named file is a read that brings in its instructions. Searching a folder is none. */
export function searchedFiles({ calls }: Action): ToolCall[] {
  return calls
    .filter(({ name, input }) => name === 'Grep' && statOf(textField(input, 'path'))?.isFile())
    .map(({ input }) => ({ name: 'Read', input: { file_path: input.path } }));
}

/**
 * An instruction file as it is now, unless it is gone or may not be read. The model can write these files, and the
 * runtime reads them outside the sandbox, so neither a link nor an import may bring in what the model must not read.
 */
function liveText(invocation: Invocation, path: string, within?: string): LiveText | undefined {
  const { checkout } = invocation;
  const top = within ?? checkout?.root ?? invocation.projectDir;
  const real = realPathOf(path);
  const isInProject = pathWithin(top, path) !== undefined;
  const leadsAstray = isInProject && real !== path && !(MARKDOWN_FILE.test(real) && pathWithin(top, real));
  const raw = leadsAstray || isDenied(invocation, path) ? undefined : textAt(path, MAX_INSTRUCTION_BYTES);
  if (raw === undefined || raw.includes('\0') || (isInProject && statOf(path)?.nlink !== 1)) return undefined;

  const { block, body } = splitFrontmatter(raw);
  const { text, imports } = parseInstructionText(basename(real) === 'AGENTS.md' ? withoutOurBlock(body) : body);
  const paths = imports
    .map((written) => written.replace(/[*_.,:;!?)]+$/, ''))
    .map((written) =>
      written.startsWith('~/') ? join(invocation.home, written.slice(2)) : resolve(dirname(real), written),
    );
  // A file that git has is no secret of this person's, as `@package.json` is none and `@.env` may be one.
  const isShared = (one: string): boolean =>
    !!within && checkout?.root === within && !!statOf(one)?.isFile() && indexTag(checkout, one) !== '';
  const near = paths.filter((one) => !isInProject || pathWithin(top, one));
  return { text, frontmatter: block, imports: near.filter((one) => MARKDOWN_FILE.test(one) || isShared(one)) };
}

function isDenied(invocation: Invocation, path: string): boolean {
  return invocation.all.some((table) => {
    const rules = readLimits(table).filter(({ specifier }) => specifier !== undefined);
    return rules.length > 0 && fileMatcher(rules, invocation, table.scope)(path) !== undefined;
  });
}

/**
 * Read from Codex's transcript, since its last compaction. That covers every way for a text to be there already:
 * the `AGENTS.md` files down to the start folder, fallback names, a resumed session and a subagent's inherited turns.
 */
export function heldByModel(transcriptPath: string | null | undefined): ModelContext {
  let messages: JsonObject[] = [];
  const take = (line: Buffer): void => {
    if (line.includes(COMPACTION)) messages = [];
    if (!['"role":"developer"', AGENTS_MD_MESSAGE, SKILL_MESSAGE].some((clue) => line.includes(clue))) return;
    const payload = objectAt(parsedJson(line.toString()), 'payload');
    messages.push(payload, ...objectsIn(payload.replacement_history));
  };
  // An ephemeral session has no transcript.
  attempt(() => forEachLine(transcriptPath ?? '', 0, take));
  const textsFrom = (author: string): string[] =>
    messages
      .flatMap(({ role, content }) => (role === author ? objectsIn(content) : []))
      .map((part) => textField(part, 'text'));
  return {
    agentsMd: textsFrom('user').findLast((text) => text.startsWith(AGENTS_MD_MESSAGE)) ?? '',
    injected: textsFrom('developer').join('\n'),
    typedSkills: textsFrom('user')
      .filter((text) => text.startsWith(SKILL_MESSAGE))
      .join('\n'),
  };
}
