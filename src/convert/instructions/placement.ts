import { holdsMarker } from '../../codex/agents-md.ts';
import type { OutputPath } from '../../model/layout.ts';
import type { Instruction, ScopeSetup } from '../../model/setup.ts';
import { holderOf } from '../../model/table/instructions.ts';
import type { TargetTraits } from '../../model/target.ts';
import type { Context } from '../converter.ts';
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
