import { sortedBy } from '../../base/collections.ts';
import { variablePlaceholders } from '../../claude/rules/template.ts';
import { hidesFromModel, POLICY_FILE, SKILL_FILE } from '../../codex/skills.ts';
import type { CodexSkill } from '../../model/converted.ts';
import { itemOf, type Result } from '../../model/item.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { ScopeSetup, Skill } from '../../model/setup.ts';
import { setupsFor, type Context, type Converted } from '../converter.ts';
import { hasNamesakeFurtherOut } from '../layouts/packages.ts';
import { isProvidedEarlier, nativePluginKey } from '../plugins/elsewhere.ts';
import { catalogKeys, catalogNotes, type Listed } from './catalog.ts';
import { type WrittenSkill, writtenSkill } from './folder.ts';
import type { Fork } from './fork.ts';
import { hasLinks, linkHints } from './links.ts';
import { differenceNotes } from './notes.ts';
import { skillPlacer, type Place } from './places.ts';
import { switchGuidance } from './switches.ts';
import { tableRow, type SkillRow } from './table.ts';
import { offerOf, skillSettings, traitsOf, type Offer, type AnalysedSkill } from './traits.ts';
import { folderInPlace } from './variables.ts';

interface ConvertedSkill {
  skill: Skill;
  tabled?: SkillRow;
  result: Result;
  value?: CodexSkill;
  listed?: Listed;
  fork?: Fork;
  yields?: boolean;
}

/** Commands and skills both become Codex skills. */
export function convertSkills(setup: ScopeSetup, context: Context): Converted {
  if (setup.skills.length === 0) return { guidance: switchGuidance(setup, context) };
  const settings = skillSettings(setupsFor(setup, context));
  const names = new Set(setup.skills.map(({ name }) => name));
  const place = skillPlacer(setup.skills, context);
  // Sorted, so that the order of reading never decides who keeps a name. A nested skill is the one to give way.
  const converted = sortedBy(setup.skills, ({ id, nestedIn = '' }) => `${nestedIn}\0${id}`).map(
    (skill): ConvertedSkill => {
      const offer = offerOf(skill, settings);
      const result = reasonToLeave(skill, offer, context);
      if (result) return { skill, result };
      return convertSkill({ skill, offer, traits: traitsOf(skill, settings, names) }, place(skill), setup, context);
    },
  );

  const listed = converted.flatMap((one) => one.listed ?? []);
  const keys = catalogKeys(listed, context);
  const listNotes = catalogNotes(listed, keys, context);
  const forks = converted.flatMap(({ fork }) => fork ?? []);
  const values = converted.flatMap(({ value }) => value ?? []);
  const isNamedByRule = setup.permissions.some(({ list, rule }) => list !== 'allow' && /^Skill\b/.test(rule));
  const tabled = converted.flatMap((one) => one.tabled ?? []);
  const skills = tabled.filter(({ hasWork }) => hasWork || isNamedByRule).map(({ row }) => row);
  return {
    items: converted.map(({ skill, result, listed: line }) => {
      const listNote = line && listNotes.get(line.name);
      return itemOf(skill, listNote ? { ...result, notes: [...(result.notes ?? []), listNote] } : result);
    }),
    skills: values,
    agents: forks.map(({ agent }) => agent),
    config: keys,
    table: { ...(skills.length > 0 && { skills }), ...(forks.length > 0 && { agents: forks.map(({ row }) => row) }) },
    events: tabled.flatMap(({ events }) => events),
    hints: linkHints(values, context),
    guidance: [...switchGuidance(setup, context), ...personalFileGuidance(setup, context)],
    yielded: context.target.isEverywhere ? converted.filter(({ yields }) => yields).map(({ skill }) => skill.id) : [],
  };
}

/** A shared skill's copy lacks one person's files, and its source has them all. */
function personalFileGuidance({ unloaded }: ScopeSetup, context: Context): string[] {
  const paths = unloaded.flatMap(({ notes, source }) => (notes[0]?.code === 'skill-file-personal' ? source.path : []));
  return (context.before.project?.setup.skills ?? []).flatMap(({ name, folder }) =>
    folder && paths.some((path) => path.startsWith(`${folder.path}/`))
      ? `The copy of the ${name} skill lacks this user's own files. Run and read its files in \`${context.target.forModel(folder.path)}\` instead.`
      : [],
  );
}

function reasonToLeave(skill: Skill, { isOffered, canBeTyped }: Offer, context: Context): Result | undefined {
  if (!isOffered && !canBeTyped) return { outcome: 'skipped', notes: [note('skill-off')] };
  if (isProvidedEarlier(skill, context)) return { outcome: 'skipped', notes: [note('skill-provided-by-other-scope')] };
  // Codex's plugin system drops most commands and renames the rest, so those are still converted.
  const nativeKey = skill.kind === 'skill' ? nativePluginKey(skill.plugin, context) : undefined;
  return nativeKey === undefined
    ? undefined
    : { outcome: 'manual', notes: [note('plugin-enabled-in-codex', nativeKey)] };
}

function convertSkill(analysed: AnalysedSkill, place: Place, setup: ScopeSetup, context: Context): ConvertedSkill {
  const { skill, offer } = analysed;
  if (place.type === 'taken') {
    return { skill, result: { outcome: 'manual', notes: [note('skill-name-taken', place.existing.folder)] } };
  }
  if (place.type === 'new' && context.existing.isSkillsRootForeign) {
    return { skill, result: { outcome: 'manual', notes: [note('skill-folders-linked', context.existing.skillsRoot)] } };
  }
  const { name } = place.type === 'new' ? place : place.existing;
  const folder = place.type === 'new' ? context.target.skillFolder(place.folder) : place.existing.folder;
  const written: WrittenSkill =
    place.type === 'new'
      ? writtenSkill(analysed, place, setup, context)
      : {
          notes: unconvertedNotes(analysed),
          base: folderInPlace(skill, setup, context),
          openOptions: [],
          isOffered: offer.isOffered,
        };
  const file = `${folder}/${SKILL_FILE}`;
  const tabled = tableRow(analysed, name, file, written, hasNamesakeFurtherOut(name, context));
  return {
    skill,
    tabled,
    value: {
      source: skill,
      name,
      row: tabled.row,
      description: written.isOffered ? offer.description : undefined,
      folder: written.folder,
    },
    fork: written.fork,
    listed: written.isOffered ? { name, description: offer.description } : undefined,
    yields: place.type === 'new' && place.yields,
    result: {
      outcome: tabled.events.length > 0 ? 'wrapped' : 'native',
      targets: written.folder ? [] : [file],
      becomes: `$${name}`,
      notes: place.notes.concat(written.notes, differenceNotes(analysed, written.fork !== undefined, context)),
      needs: filesUsedInPlace(analysed, hasLinks(written.folder)),
    },
  };
}

/** Its own folder where the text leads back there, and the Claude files that its inline shell and mentions name. */
function filesUsedInPlace(
  { skill: { folder, body, plugin }, traits }: AnalysedSkill,
  isLinked: boolean,
): string[] | undefined {
  const leadsBack = isLinked || traits.reachesOutside || (traits.savesInOwnFolder && !folder?.path.startsWith('~'));
  if (plugin !== undefined || !(leadsBack || body.includes('.claude/'))) return undefined;
  const own = folder && (leadsBack || body.includes(`${folder.path}/`)) ? [folder.path] : [];
  const texts = [...traits.shell, ...traits.fileMentions];
  const named = texts.flatMap((text) => text.match(/(?<!(?:~|HOME\}?"?)\/)\.claude\/[\w./-]*\w/g) ?? []);
  return [...own, ...named];
}

function unconvertedNotes({ skill: { body, files }, offer: { isOffered }, traits }: AnalysedSkill): Note[] {
  const isWronglyOffered = !isOffered && !hidesFromModel(files.find(({ path }) => path === POLICY_FILE)?.bytes);
  const isAffected = isWronglyOffered || traits.placeholders.length > 0 || variablePlaceholders(body).length > 0;
  return [
    note(isAffected ? 'skill-read-unconverted' : 'skill-already-in-codex'),
    ...(traits.savesInOwnFolder ? [note('skill-folder-read-only')] : []),
  ];
}
