// `--link-skills`. Codex follows a link to a skill's folder, and skips a `SKILL.md` that is itself a link. So a skill
// that needs no conversion is one link, and any other is a converted `SKILL.md` beside links to its files.
import { posix } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { scalarText } from '../../base/json.ts';
import { skillRejectionOf, declaredSkillName, isPluginManifest } from '../../codex/skills.ts';
import { linkContent } from '../../model/disk.ts';
import type { OutputPath } from '../../model/layout.ts';
import type { FileOutput } from '../../model/output.ts';
import type { Hint } from '../../model/plan.ts';
import type { ScopeSetup, Skill } from '../../model/setup.ts';
import type { Context } from '../converter.ts';
import { absolutePath } from '../paths.ts';
import { folderInPlace } from './variables.ts';

/** From this many copied files on, they crowd a pull request. */
const MANY_COPIES = 20;
/** Git does not read these through a link. */
const GIT_FILE = /^\.git(?:ignore|attributes)$/;

/** One of a skill's files by its path there, and the copy that Codex would get. */
export interface Copy {
  from: string;
  output: FileOutput;
}

/** Whether Codex makes of the original `SKILL.md` just what it would of ours. */
export function readsAlike(skill: Skill, ours: { name: string; description: string; body: string }): boolean {
  const { plainFile, folder, plugin, frontmatter, body, files } = skill;
  // Codex would prefix the name of a skill that it finds inside a plugin.
  if (plainFile === undefined || !folder || plugin !== undefined || files.some(({ path }) => isPluginManifest(path))) {
    return false;
  }
  const folderName = posix.basename(folder.path);
  return (
    ours.body === body &&
    ours.name === (declaredSkillName(plainFile) ?? folderName) &&
    ours.description === scalarText(frontmatter.description)?.trim() &&
    skillRejectionOf(plainFile, folderName) === undefined
  );
}

/** A link at `path` to the skill's folder, or to `part` of it. */
export function linkTo(skill: Skill, part: string, path: OutputPath, setup: ScopeSetup, context: Context): FileOutput {
  const { personal } = context;
  const source = posix.join(folderInPlace(skill, setup, context) ?? '', part);
  // Any folder will do as the project's root, if it is as deep as the source may climb.
  const root = '/_'.repeat(source.split('/').length);
  const target = personal
    ? absolutePath(source, personal)
    : posix.relative(posix.join(root, posix.dirname(path)), posix.join(root, source));
  return { type: 'file', role: 'link', path, item: skill.id, content: linkContent(target) };
}

/** One link for each file or folder at the skill's top, or for each file of a folder in which something is changed. */
export function linkedFiles(
  copies: Copy[],
  { skill, folder, changed }: { skill: Skill; folder: OutputPath; changed: string[] },
  setup: ScopeSetup,
  context: Context,
): FileOutput[] {
  const topOf = (path: string): string => path.replace(/\/.*/s, '');
  const split = new Set(changed.map(topOf));
  return [...groupBy(copies, ({ from }) => topOf(from))].flatMap(([top, inside]) => {
    if (!split.has(top) && !GIT_FILE.test(top)) return linkTo(skill, top, `${folder}/${top}`, setup, context);
    return inside.map(({ from, output }) =>
      GIT_FILE.test(posix.basename(from)) ? output : linkTo(skill, from, output.path, setup, context),
    );
  });
}

export function linkHints(outputs: FileOutput[], { layout, options }: Context): Hint[] {
  const copies = outputs.filter(({ role }) => role === 'skillFile').length;
  if (options.linkSkills || !layout.isShared || copies < MANY_COPIES) return [];
  return [
    {
      message: `The skills bring ${copies} copied files into the repository.`,
      fix: '`--link-skills` keeps one copy of each. A Windows clone then needs Developer Mode and `core.symlinks=true`, or Codex misses what is linked.',
    },
  ];
}
