import { dirname, join } from 'node:path';
import { linkTarget, resolved } from '../../host/output-disk.ts';
import { sizeAt, textAt } from '../../host/output-survey.ts';
import { isWithin, relativePath } from '../../host/source-paths.ts';
import { repositoryOf } from '../../host/source-repository.ts';
import type { Existing } from '../../model/existing.ts';
import { layoutOf } from '../../model/layout.ts';
import { withoutBlock } from '../../plan/block.ts';
import { hasMergeMarkers, mergeSides } from '../../plan/merge-markers.ts';
import { asSourcePath, type Survey, textIn } from './survey-view.ts';

export function instructionsOf(view: Survey): Pick<Existing, 'agentsMd' | 'agentsOverride' | 'otherAgentsMdSizes'> {
  const { scope, outputs } = view;
  const path = layoutOf(scope === 'user' ? 'user' : 'project').agentsMd ?? '';
  const override = path.replace(/\.md$/, '.override.md');
  if (scope === 'local') return { agentsOverride: textAt(outputs.absolute(override)), otherAgentsMdSizes: {} };
  const isLink = linkTarget(outputs.absolute(path)) !== undefined;
  const linksTo = isLink ? asSourcePath(view, resolved(outputs.absolute(path))) : undefined;
  const text = textIn(view, path);
  return {
    agentsMd: text === undefined && !isLink ? undefined : { text: theirText(text ?? ''), linksTo },
    agentsOverride: textIn(view, override),
    otherAgentsMdSizes: scope === 'project' ? otherAgentsMdSizes(view) : {},
  };
}

function theirText(text: string): string {
  try {
    return withoutBlock(hasMergeMarkers(text) ? mergeSides(text)[0] : text).replaceAll('\r\n', '\n');
  } catch {
    return text;
  }
}

function otherAgentsMdSizes({ places: { project } }: Survey): Record<string, number> {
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
    .map(([path, file]) => [path, Buffer.byteLength(theirText(textAt(file) ?? '')) || sizeAt(file)] as const);
  return Object.fromEntries(sizes);
}
