// Which way each file of instructions takes, and whether `AGENTS.md` may take any.
import { posix } from 'node:path';
import { isJsonObject } from '../../base/json.ts';
import { holdsMarker } from '../../codex/agents-md.ts';
import type { OutputPath } from '../../model/layout.ts';
import { type Instruction, type ScopeSetup, settingValue, type Setup } from '../../model/setup.ts';
import { holderOf } from '../../model/table/instructions.ts';
import type { TargetTraits } from '../../model/target.ts';
import type { Context } from '../converter.ts';

/** How one file's text reaches the model. */
export type Placement =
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

export function isConditional({ folder, paths }: Instruction): boolean {
  return folder !== undefined || paths !== undefined;
}

/** A personal import that is no prose, such as `@.env`, may hold secrets, so its text is copied nowhere. */
export function isReadInPlace(
  { importedBy, realPath }: Instruction,
  { isShared }: Pick<TargetTraits, 'isShared'>,
): boolean {
  return !isShared && importedBy !== undefined && !/\.(md|markdown|mdx)$/i.test(realPath);
}

/** Claude matches the `paths` of a rule above the project from the folder that has the rule. */
export function anchored(instructions: Instruction[]): Instruction[] {
  const folders = new Map<string | undefined, string | undefined>();
  return instructions.map((instruction) => {
    const { id, importedBy, source, paths } = instruction;
    const above = importedBy ? folders.get(importedBy) : /^((?:\.\.\/)*\.\.)\/\.claude\/rules\//.exec(source.path)?.[1];
    folders.set(id, above);
    return paths && above ? { ...instruction, folder: above } : instruction;
  });
}

export function placer(setup: ScopeSetup, context: Context): (instruction: Instruction) => Placement {
  const { target, existing } = context;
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

export function codexFileOf({ target: { agentsMd: path, isEverywhere }, existing }: Context): CodexFile | undefined {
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
export function canTakeBlock(setup: ScopeSetup, context: Context): boolean {
  const { target, options } = context;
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
export function firstFallbackName({ existing }: Context): string | undefined {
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
