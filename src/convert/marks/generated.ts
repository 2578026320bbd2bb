import { unique } from '../../base/collections.ts';
import type { Existing } from '../../model/existing.ts';
import type { Layout, OutputPath } from '../../model/layout.ts';
import { roleOf, type Output } from '../../model/output.ts';

/** The places that are wholly ours. A folder ends in `/`. */
export interface GeneratedPlaces {
  /** Those that do not come and go with single items. */
  fixed: OutputPath[];
  /** Each skill's folder and each agent's file, which stand among those that people write. */
  perItem: OutputPath[];
}

export function generatedPlaces(outputs: Output[], layout: Layout, { skillsRoot }: Existing): GeneratedPlaces {
  const pathsOf = (role: string): OutputPath[] =>
    outputs.filter((output) => roleOf(output) === role).map(({ path }) => path);
  return {
    fixed: [`${layout.own}/`, ...(layout.rules ? [layout.rules] : []), ...pathsOf('toolConfig')],
    perItem: [...skillFolders(outputs, skillsRoot), ...pathsOf('agent')],
  };
}

export function skillFolders(outputs: Output[], skillsRoot: OutputPath): OutputPath[] {
  const inside = outputs.flatMap(({ path }) =>
    path.startsWith(`${skillsRoot}/`) ? path.slice(skillsRoot.length + 1) : [],
  );
  return unique(inside.map((rest) => `${skillsRoot}/${rest.replace(/\/.*/s, '/')}`)).sort();
}

/** `.codex/a/b` is `a/b` in `.codex`. */
export function inFolder(path: OutputPath): { folder: string; rest: string } {
  const end = path.indexOf('/');
  return { folder: path.slice(0, end), rest: path.slice(end + 1) };
}

export function escapedGlob(path: string): string {
  return path.replace(/[\\*?[\]{}!]/g, '\\$&');
}
