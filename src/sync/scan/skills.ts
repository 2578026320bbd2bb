import { basename, join, posix } from 'node:path';
import { entriesAt, textAt, linkTarget } from '../../base/disk.ts';
import { foldersUp, isWithin } from '../../base/paths.ts';
import { filesAt } from '../../base/source-disk.ts';
import { repositoryOf } from '../../base/source-repository.ts';
import { parseHooksFile } from '../../codex/hooks-file.ts';
import { declaredSkillName } from '../../codex/skill-name.ts';
import type { Existing, ExistingSkill } from '../../model/existing.ts';
import type { OutputPath } from '../../model/layout.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import { asSourcePath, parsedText, type ScopeScan, textIn } from './scope-scan.ts';

const PLUGIN_FOLDERS = ['.codex-plugin', '.claude-plugin', '.cursor-plugin'];
const SKILL_DEPTH = 6;

export function skillsRootOf({ layout, outputs }: ScopeScan, setup: ScopeSetup): OutputPath {
  const [usual, other] = layout.skillRoots;
  const isSource = setup.skills.some(({ folder }) => `${folder?.path}/`.startsWith(`${usual}/`));
  return outputs.isForeign(usual) || isSource ? other : usual;
}

export function skillsOf(scan: ScopeScan, skillsRoot: OutputPath): Pick<Existing, 'skills' | 'takenSkillFolders'> {
  const { outputs, ours, textLinks } = scan;
  const skills: ExistingSkill[] = [];
  const taken = new Set<string>();
  const isOurLink = (path: OutputPath): boolean =>
    ours.has(path) && outputs.isForeign(path) && !outputs.isForeign(posix.dirname(path));
  for (const root of scan.layout.skillRoots) {
    const isOurs = (folder: OutputPath): boolean => ours.has(`${folder}/SKILL.md`) && !outputs.isForeign(folder);
    const files = filesAt(
      outputs.absolute(root),
      SKILL_DEPTH,
      (path) => /(^|\/)\./.test(path) || isOurs(`${root}/${path}`) || isOurLink(`${root}/${path}`),
      textLinks.disk,
    );
    for (const name of files) {
      const path = `${root}/${name}`;
      if (ours.has(path) && !outputs.isForeign(path)) continue;
      if (root === skillsRoot && (scan.scope === 'local' || scan.isVisible(path)))
        taken.add(name.split('/')[0] ?? name);
      const isSkill = posix.basename(path) === 'SKILL.md' && linkTarget(outputs.absolute(path)) === undefined;
      const text = isSkill ? textIn(scan, path) : undefined;
      if (text !== undefined) skills.push(skillAt(scan, posix.dirname(path), text));
    }
  }
  // Somebody else's link is in the way wherever it leads.
  for (const child of entriesAt(outputs.absolute(skillsRoot))) {
    const path = `${skillsRoot}/${child.name}`;
    const { project } = scan.places;
    const isSeen = (): boolean =>
      scan.scope !== 'project' || !project || repositoryOf(project).has(outputs.absolute(path));
    if (child.isSymbolicLink() && !ours.has(`${path}/SKILL.md`) && !isOurLink(path) && isSeen()) taken.add(child.name);
  }
  return { skills, takenSkillFolders: [...taken].sort() };
}

export function hiddenFolders(
  { scope, places, outputs }: ScopeScan,
  skillsRoot: OutputPath,
): Existing['isHiddenSkillFolder'] {
  if (scope !== 'project' || !places.project) return undefined;
  return repositoryOf(places.project).hiddenIn(outputs.absolute(skillsRoot));
}

function skillAt(scan: ScopeScan, folder: OutputPath, text: string): ExistingSkill {
  const real = scan.textLinks.resolve(scan.outputs.absolute(folder));
  const name = declaredSkillName(text) ?? basename(real);
  const prefix = pluginAbove(scan, real);
  return { name: prefix ? `${prefix}:${name}` : name, folder, realPath: asSourcePath(scan, real), text };
}

export function pluginAbove({ scope, places: { project } }: ScopeScan, real: string): string | undefined {
  const top = scope === 'user' ? undefined : (project?.gitRoot ?? project?.root);
  for (const folder of foldersUp(real).filter((above) => top === undefined || isWithin(above, top))) {
    for (const name of PLUGIN_FOLDERS) {
      const text = textAt(join(folder, name, 'plugin.json'));
      const manifest = parsedText(text, parseHooksFile);
      if (Object.keys(manifest).length === 0) continue;
      return typeof manifest.name === 'string' && manifest.name.trim() ? manifest.name : basename(folder);
    }
  }
  return undefined;
}
