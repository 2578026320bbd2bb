import { posix } from 'node:path';
import { isJsonObject } from '../../base/json.ts';
import type { OutputPath } from '../../model/layout.ts';
import { settingValue, type Instruction, type ScopeSetup, type Setup } from '../../model/setup.ts';
import type { Context } from '../converter.ts';

const AGENTS_MD_PLUGINS = ['cc-plugin-agents-md@builtin', 'agents-md@builtin'];
const OWN_CLAUDE_MDS = ['CLAUDE.md', '.claude/CLAUDE.md'];

/** The instruction file that Codex reads in this scope, whatever we do. */
interface CodexFile {
  path: OutputPath;
  text: string;
  realPath: string;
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
