import { posix } from 'node:path';
import { isJsonObject } from '../../base/json.ts';
import type { OutputPath } from '../../model/layout.ts';
import { settingValue, type Instruction, type ScopeSetup, type Setup } from '../../model/setup.ts';
import type { Context } from '../converter.ts';
import { absolutePath } from '../paths.ts';

const AGENTS_MD_PLUGINS = ['cc-plugin-agents-md@builtin', 'agents-md@builtin'];
const OWN_CLAUDE_MDS = ['CLAUDE.md', '.claude/CLAUDE.md'];

/** The instruction file that Codex reads in this scope, whatever we do. */
interface CodexFile {
  path: OutputPath;
  text: string;
  realPath: string;
}

export function codexFileOf({ layout: { agentsMd: path }, existing, personal }: Context): CodexFile | undefined {
  if (path === undefined) return undefined;
  const { agentsMd, agentsOverride } = existing;
  // In a project even an empty override hides its sibling.
  if (personal ? agentsOverride?.trim() : agentsOverride !== undefined) {
    const override = path.replace(/\.md$/, '.override.md');
    return { path: override, text: agentsOverride ?? '', realPath: override };
  }
  return agentsMd && { path, text: agentsMd.text, realPath: agentsMd.linksTo ?? path };
}

/** The `AGENTS.md` that takes our block. There is none where Claude would read the block too, or Codex would not. */
export function blockPathOf(setup: ScopeSetup, context: Context): OutputPath | undefined {
  const { layout, personal } = context;
  const file = codexFileOf(context);
  if (layout.agentsMd === undefined || (file && file.path !== layout.agentsMd)) return undefined;
  const names = [layout.agentsMd, file?.realPath ?? layout.agentsMd];
  const canonical = (path: string): string => (personal ? absolutePath(path, personal) : path);
  const ours = new Set(names.map(canonical));
  if (setup.instructions.flatMap(filesReadWith).some((path) => ours.has(canonical(path)))) return undefined;
  if (personal) return layout.agentsMd;

  const isLink = file !== undefined && file.realPath !== file.path;
  const hasClaudeMd = setup.instructions.some(({ source }) => OWN_CLAUDE_MDS.includes(source.path));
  const wouldHideFallback = !file && (firstFallbackName(context) ?? 'CLAUDE.md') !== 'CLAUDE.md';
  return hasClaudeMd && !isLink && !wouldHideFallback && !context.options.injectInstructions
    ? layout.agentsMd
    : undefined;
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
