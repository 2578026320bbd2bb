import type { OutputPath } from '../../model/layout.ts';
import type { Instruction, ScopeSetup } from '../../model/setup.ts';
import { holderOf } from '../../model/table/instructions.ts';
import type { Context } from '../converter.ts';
import { absolutePath } from '../plugins/location.ts';
import { codexFileOf } from './route.ts';

/** How one file's text reaches the model. */
export type Placement =
  /** Codex reads it in a file that is not ours. */
  | { by: 'codex'; file: OutputPath }
  /** In our block, where there is one. */
  | { by: 'block' }
  | { by: 'runtime' }
  /** It holds nothing but imports, or nothing at all. */
  | { by: 'nothing' };

export function isConditional({ folder, paths }: Instruction): boolean {
  return folder !== undefined || paths !== undefined;
}

/** A personal import that is no prose, such as `@.env`, may hold secrets, so its text is copied nowhere. */
export function isReadInPlace({ scope, importedBy, realPath }: Instruction): boolean {
  return scope !== 'project' && importedBy !== undefined && !/\.(md|markdown|mdx)$/i.test(realPath);
}

export function holdsMarker(text: string): boolean {
  return /cc2codex:(start|end)/.test(text);
}

/** Claude matches the `paths` of a rule above the project from the folder that has the rule. */
export function anchored(instructions: Instruction[]): Instruction[] {
  const folders = new Map<string | undefined, string | undefined>();
  return instructions.map((entry) => {
    const { id, importedBy, source, paths } = entry;
    const above = importedBy ? folders.get(importedBy) : /^((?:\.\.\/)*\.\.)\/\.claude\/rules\//.exec(source.path)?.[1];
    folders.set(id, above);
    return paths && above ? { ...entry, folder: above } : entry;
  });
}

export function placer(setup: ScopeSetup, context: Context): (entry: Instruction) => Placement {
  const { personal, existing } = context;
  const canonical = (path: string): string => (personal ? absolutePath(path, personal) : path);
  const file = codexFileOf(context);
  const isHeld = holderOf(file?.text ?? '');
  const byId = new Map(setup.instructions.map((entry) => [entry.id, entry]));
  const importers = new Set(setup.instructions.map(({ importedBy }) => importedBy));
  const isAncestors = ({ importedBy = '', source }: Instruction): boolean => {
    const importer = byId.get(importedBy);
    return importer ? isAncestors(importer) : source.path.startsWith('../');
  };

  return (entry) => {
    const { text, realPath } = entry;
    if (file && (canonical(realPath) === canonical(file.realPath) || isHeld(text)))
      return { by: 'codex', file: file.path };
    if (/^(\.\.\/)+AGENTS\.md$/.test(realPath) && Object.hasOwn(existing.otherAgentsMdSizes, realPath))
      return { by: 'codex', file: realPath };
    const words = text.split(/\s+/).filter(Boolean);
    if (words.length === 0 || (importers.has(entry.id) && words.every((word) => word.startsWith('@'))))
      return { by: 'nothing' };
    // Only the runtime can see whether another folder's AGENTS.md has brought the same text.
    const mayComeTwice = isAncestors(entry) || /(^|\/)AGENTS\.md$/.test(realPath);
    const needsRuntime = mayComeTwice || isConditional(entry) || isReadInPlace(entry) || holdsMarker(text + realPath);
    return { by: needsRuntime ? 'runtime' : 'block' };
  };
}
