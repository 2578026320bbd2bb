// An instruction file as it is now. The model can write these files, and the runtime reads them outside the sandbox,
// so neither a link nor an import may bring in what the model itself must not read.
import { basename, dirname, join, resolve } from 'node:path';
import { realPathOf, statOf } from '../../base/disk.ts';
import { pathWithin } from '../../base/paths.ts';
import { parseInstructionText, splitFrontmatter, withoutOurBlock } from '../../claude/rules/instruction-text.ts';
import { parseRule } from '../../claude/rules/permissions/rule.ts';
import { sourceText } from '../follow/disk.ts';
import { fileMatcher } from '../guards/paths.ts';
import type { Invocation } from '../invocation.ts';

const PROSE = /\.(md|markdown|mdx)$/i;

export interface LiveText {
  text: string;
  /** As written. */
  frontmatter?: string;
  /** The Markdown files that it imports from nearby, as absolute paths. */
  imports: string[];
}

/** Undefined when the file is gone, or may not be read. */
export function liveText(invocation: Invocation, path: string): LiveText | undefined {
  const top = invocation.checkout?.root ?? invocation.projectDir;
  const real = realPathOf(path);
  const isInProject = pathWithin(top, path) !== undefined;
  const leadsAstray = isInProject && real !== path && !(PROSE.test(real) && pathWithin(top, real));
  const raw = leadsAstray || isDenied(invocation, path) ? undefined : sourceText(path);
  if (raw === undefined || raw.includes('\0') || (isInProject && statOf(path)?.nlink !== 1)) return undefined;

  const { block, body } = splitFrontmatter(raw);
  const { text, imports } = parseInstructionText(basename(real) === 'AGENTS.md' ? withoutOurBlock(body) : body);
  const paths = imports
    .map((written) => written.replace(/[*_.,:;!?)]+$/, ''))
    .map((written) =>
      written.startsWith('~/') ? join(invocation.home, written.slice(2)) : resolve(dirname(real), written),
    );
  return {
    text,
    frontmatter: block,
    imports: paths.filter((one) => PROSE.test(one) && (!isInProject || pathWithin(top, one))),
  };
}

function isDenied(invocation: Invocation, path: string): boolean {
  return invocation.all.some(({ scope, permissions = [] }) => {
    const rules = permissions
      .flatMap(({ list, rule }) => (list === 'allow' ? [] : (parseRule(rule) ?? [])))
      .filter(({ tool, specifier }) => tool === 'Read' && specifier !== undefined);
    return rules.length > 0 && fileMatcher(rules, invocation, scope)(path) !== undefined;
  });
}
