import { basename, join, posix } from 'node:path';
import { parseFrontmatter } from '../../claude/frontmatter.ts';
import { parseHooksFile } from '../../codex/hooks-file.ts';
import { linkTarget, resolved } from '../../host/output-disk.ts';
import { entriesAt, filesAt, textAt } from '../../host/output-survey.ts';
import { ancestorsOf, isWithin } from '../../host/source-paths.ts';
import { repositoryOf } from '../../host/source-repository.ts';
import type { Existing, ExistingSkill } from '../../model/existing.ts';
import { type OutputPath } from '../../model/layout.ts';
import type { ScopeSetup } from '../../model/setup.ts';
import { skillRootsOf } from '../../plan/locations.ts';
import { asSourcePath, parsedText, type Survey, textIn } from './survey-view.ts';

const PLUGIN_FOLDERS = ['.codex-plugin', '.claude-plugin', '.cursor-plugin'];
const SKILL_DEPTH = 6;

export function skillsRootOf({ scope, outputs }: Survey, setup: ScopeSetup): OutputPath {
  const [usual, other] = skillRootsOf(scope);
  const isSource = setup.skills.some(({ folder }) => `${folder?.path}/`.startsWith(`${usual}/`));
  return outputs.isForeign(usual) || isSource ? other : usual;
}

export function skillsOf(view: Survey, skillsRoot: OutputPath): Pick<Existing, 'skills' | 'takenSkillFolders'> {
  const { outputs, ours } = view;
  const skills: ExistingSkill[] = [];
  const taken = new Set<string>();
  for (const root of skillRootsOf(view.scope)) {
    const isOurs = (folder: OutputPath): boolean => ours.has(`${folder}/SKILL.md`) && !outputs.isForeign(folder);
    const files = filesAt(
      outputs.absolute(root),
      SKILL_DEPTH,
      (path) => /(^|\/)\./.test(path) || isOurs(`${root}/${path}`),
    );
    for (const name of files) {
      const path = `${root}/${name}`;
      if (ours.has(path) && !outputs.isForeign(path)) continue;
      if (root === skillsRoot && (view.scope === 'local' || view.counts(path))) taken.add(name.split('/')[0] ?? name);
      const isSkill = posix.basename(path) === 'SKILL.md' && linkTarget(outputs.absolute(path)) === undefined;
      const text = isSkill ? textIn(view, path) : undefined;
      if (text !== undefined) skills.push(skillAt(view, posix.dirname(path), text));
    }
  }
  // A link is in the way wherever it leads.
  for (const entry of entriesAt(outputs.absolute(skillsRoot))) {
    const path = `${skillsRoot}/${entry.name}`;
    const { project } = view.places;
    const isSeen = (): boolean =>
      view.scope !== 'project' || !project || repositoryOf(project).has(outputs.absolute(path));
    if (entry.isSymbolicLink() && !ours.has(`${path}/SKILL.md`) && isSeen()) taken.add(entry.name);
  }
  return { skills, takenSkillFolders: [...taken].sort() };
}

export function hiddenFolders(
  { scope, places, outputs }: Survey,
  skillsRoot: OutputPath,
): Existing['isHiddenSkillFolder'] {
  if (scope !== 'project' || !places.project) return undefined;
  return repositoryOf(places.project).hiddenIn(outputs.absolute(skillsRoot));
}

function skillAt(view: Survey, folder: OutputPath, text: string): ExistingSkill {
  const real = resolved(view.outputs.absolute(folder));
  const { name: declared } = parseFrontmatter(text).frontmatter;
  const name = typeof declared === 'string' && declared.trim() ? declared.trim() : basename(real);
  const prefix = pluginAbove(view, real);
  return { name: prefix ? `${prefix}:${name}` : name, folder, realPath: asSourcePath(view, real), text };
}

export function pluginAbove({ scope, places: { project } }: Survey, real: string): string | undefined {
  const top = scope === 'user' ? undefined : (project?.gitRoot ?? project?.root);
  for (const folder of ancestorsOf(real).filter((above) => top === undefined || isWithin(above, top))) {
    for (const name of PLUGIN_FOLDERS) {
      const text = textAt(join(folder, name, 'plugin.json'));
      const manifest = parsedText(text, parseHooksFile);
      if (Object.keys(manifest).length === 0) continue;
      return typeof manifest.name === 'string' && manifest.name.trim() ? manifest.name : basename(folder);
    }
  }
  return undefined;
}
