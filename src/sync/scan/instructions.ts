import { dirname, join } from 'node:path';
import { statOf, textAt, linkTarget } from '../../base/disk.ts';
import { isWithin, relativePath } from '../../base/paths.ts';
import { repositoryOf } from '../../base/source-repository.ts';
import type { Existing } from '../../model/existing.ts';
import { layoutOf } from '../../model/layout.ts';
import { sidesAroundBlock, withoutBlock } from '../plan/block.ts';
import { asSourcePath, type ScopeScan, textIn } from './scope-scan.ts';

export function instructionsOf(scan: ScopeScan): Pick<Existing, 'agentsMd' | 'agentsOverride' | 'otherAgentsMdSizes'> {
  const { scope, outputs, textLinks } = scan;
  const path = layoutOf(scope === 'user' ? 'user' : 'project').agentsMd ?? '';
  const override = path.replace(/\.md$/, '.override.md');
  if (scope === 'local') return { agentsOverride: textAt(outputs.absolute(override)), otherAgentsMdSizes: {} };
  const isLink = linkTarget(outputs.absolute(path)) !== undefined || textLinks.has(outputs.absolute(path));
  const linksTo = isLink ? asSourcePath(scan, textLinks.resolve(outputs.absolute(path))) : undefined;
  const text = textIn(scan, path);
  return {
    agentsMd: text === undefined && !isLink ? undefined : { text: theirText(text ?? ''), linksTo },
    agentsOverride: textIn(scan, override),
    otherAgentsMdSizes: scope === 'project' ? otherAgentsMdSizes(scan) : {},
  };
}

function theirText(text: string): string {
  try {
    return withoutBlock(sidesAroundBlock(text)?.[0] ?? text).replaceAll('\r\n', '\n');
  } catch {
    return text;
  }
}

function otherAgentsMdSizes({ places: { project } }: ScopeScan): Record<string, number> {
  if (!project) return {};
  const { top, files } = repositoryOf(project);
  const sizes = files
    .filter((file) => file === 'AGENTS.md' || file.endsWith('/AGENTS.md'))
    .map((file) => join(top, file))
    .filter(
      (file) =>
        dirname(file) !== project.root && (isWithin(file, project.root) || isWithin(project.root, dirname(file))),
    )
    .map((file) => [relativePath(project.root, file), file] as const)
    .filter(([path]) => !/^\.(agents|codex)\//.test(path))
    // Counted with LF, so that a CRLF checkout gives the same output.
    .map(
      ([path, file]) => [path, Buffer.byteLength(theirText(textAt(file) ?? '')) || (statOf(file)?.size ?? 0)] as const,
    );
  return Object.fromEntries(sizes);
}
