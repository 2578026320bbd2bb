// Gives each skill a name that loads exactly one body in Codex, and a folder.
import { posix } from 'node:path';
import { hashSuffix } from '../../base/hash.ts';
import { skillRejectionOf, isGenerated, isReservedName, typeableName } from '../../codex/skills.ts';
import type { ExistingSkill } from '../../model/existing.ts';
import type { Notes } from '../../model/item.ts';
import type { OutputPath } from '../../model/layout.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Skill } from '../../model/setup.ts';
import { skillFolderName } from '../../model/table/parts.ts';
import { type Context, earlierScopes, seesAll } from '../converter.ts';

export interface SkillPlace {
  /** What is typed after `$`. */
  name: string;
  /** The folder that holds its `SKILL.md`. */
  path: OutputPath;
  notes: Notes;
  /** Absent where Codex has the skill already. */
  own?: {
    /** The frontmatter's `name`, before Codex adds the prefix of a repository that is a plugin. */
    declaredName: string;
    /** The last part of `path`. */
    folder: string;
  };
  /** A Codex skill that we did not write has its name and another text. That is the owner's conversion. */
  ownVersion?: ExistingSkill;
  /** This project has a skill with its name. */
  yields?: boolean;
}

/** A changed name never takes one that another skill has by right. A note says why a skill can get no place. */
export function skillPlacer(context: Context): (skill: Skill) => SkillPlace | Note {
  const { target, yieldedElsewhere } = context;
  const { skillPrefix } = target;
  const earlier = earlierScopes(context);
  const visible = [context, ...(seesAll(context) ? earlier : [])].flatMap(({ existing }) => existing.skills);
  const foreign = visible.filter(isUsersSkill);
  const rejected = new Map(visible.filter((skill) => causeAgainst(skill)).map((skill) => [skill.realPath, skill]));
  const byName = new Map(foreign.map((skill) => [skill.name, skill]));
  const byRealPath = new Map(foreign.map((skill) => [skill.realPath, skill]));
  const ofEarlier = earlier.flatMap((scope) => [...scope.skills, ...scope.existing.skills.filter(isUsersSkill)]);
  const namesOfEarlier = new Set(ofEarlier.map(({ name }) => name));

  const ownNames = new Set(context.setup.skills.map(({ name }) => name));
  const usedNames = new Set<string>();
  const leftByUs = new Set(visible.filter(isGenerated).map(({ folder }) => folder));
  const taken = target.takenSkillFolders.filter((folder) => !leftByUs.has(target.skillFolder(folder)));
  // Folders are compared in lower case, as macOS does.
  const usedFolders = new Set(taken.map((folder) => folder.toLowerCase()));
  const fullName = (declared: string): string => (skillPrefix ? `${skillPrefix}:${declared}` : declared);

  const freeName = (skill: Skill, mustMove: boolean): string => {
    const own = skillPrefix && skill.name.startsWith(`${skillPrefix}:`) ? skill.name.slice(skillPrefix.length + 1) : '';
    const isShadowed = skill.nestedIn !== undefined && usedNames.has(fullName(skill.name));
    const base = isShadowed ? `${skill.nestedIn}:${skill.name}` : own || skill.name;
    const name = typeableName(mustMove ? `${skill.scope}:${base}` : base);
    const typed = fullName(name);
    const isChanged = typed !== skill.name;
    const isTaken = usedNames.has(typed) || (isChanged && (ownNames.has(typed) || namesOfEarlier.has(typed)));
    return isTaken ? typeableName(`${name}-${hashSuffix(skill.id)}`) : name;
  };

  const freeFolder = (skill: Skill, name: string): string => {
    const plain = skillFolderName(name);
    const isTaken = usedFolders.has(plain.toLowerCase()) || (plain !== name && ownNames.has(plain));
    const folder =
      isTaken || context.existing.isHiddenSkillFolder?.(plain) ? `${plain}-${hashSuffix(skill.id)}` : plain;
    usedFolders.add(folder.toLowerCase());
    return folder;
  };

  const inCodex = ({ name, folder }: ExistingSkill): SkillPlace => {
    const hasTwin = target.isEverywhere && namesOfEarlier.has(name);
    return { name, path: folder, notes: [hasTwin && note('skill-twin-in-project', folder)] };
  };

  return (skill) => {
    const wanted = fullName(freeName(skill, false));
    const namesake = byName.get(wanted);
    const same = byRealPath.get(skill.folder?.realPath ?? '') ?? (namesake && sameText(namesake, skill));
    if (same) return inCodex(same);
    // For local scope, one of another scope is another skill.
    if (namesake && context.existing.skills.includes(namesake)) return { ...inCodex(namesake), ownVersion: namesake };

    const yields = namesOfEarlier.has(wanted) || namesake !== undefined;
    const hasYielded = yields || yieldedElsewhere.includes(skill.id);
    const declaredName = freeName(skill, hasYielded || isReservedName(wanted));
    const name = fullName(declaredName);
    const inTheWay = byName.get(name);
    if (inTheWay) return { ...inCodex(inTheWay), ownVersion: inTheWay };
    usedNames.add(name);
    if (context.existing.isSkillsRootForeign) return note('skill-folders-linked', context.existing.skillsRoot);
    // Two copies of one plugin do the same, so it makes no difference which has the name.
    const code = hasYielded && skill.plugin === undefined ? 'skill-name-yielded' : 'skill-renamed';
    const source = rejected.get(skill.folder?.realPath ?? '');
    const notes = [
      name !== skill.name && note(code),
      source && note('skill-rejected-by-codex', `${source.folder}: ${causeAgainst(source)}`),
    ];
    const folder = freeFolder(skill, declaredName);
    return { name, path: target.skillFolder(folder), notes, own: { declaredName, folder }, yields };
  };
}

function causeAgainst({ text, realPath }: ExistingSkill): string | undefined {
  return skillRejectionOf(text, posix.basename(realPath));
}

/** One that we did not write, and that Codex loads. */
function isUsersSkill(skill: ExistingSkill): boolean {
  return !isGenerated(skill) && causeAgainst(skill) === undefined;
}

function sameText(existing: ExistingSkill, { body }: Skill): ExistingSkill | undefined {
  const plain = (text: string): string => text.replaceAll('\r\n', '\n').trim();
  return plain(existing.text.replace(/^---[^]*?\n---[^\n]*/, '')) === plain(body) ? existing : undefined;
}
