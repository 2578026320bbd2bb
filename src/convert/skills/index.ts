import { hidesFromModel, POLICY_FILE, SKILL_FILE } from '../../codex/skills.ts';
import { sortedBy } from '../../base/collections.ts';
import { itemOf, type Result } from '../../model/item.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { FileOutput } from '../../model/output.ts';
import type { ScopeSetup, Skill } from '../../model/setup.ts';
import { variablePlaceholders } from '../../claude/rules/template.ts';
import type { Context, Converted } from '../converter.ts';
import { hasNamesakeFurtherOut } from '../layouts/packages.ts';
import { pathForModel } from '../paths.ts';
import { isProvidedEarlier, nativePluginKey } from '../plugins/elsewhere.ts';
import { catalogKeys, catalogNotes, type Listed } from './catalog.ts';
import { selfIgnoring, skillFolder, type SkillFolder } from './folder.ts';
import { forksFolder, type Fork } from './fork.ts';
import { linkHints } from './links.ts';
import { differenceNotes } from './notes.ts';
import { skillPlacer, skillsRootOf, type Place } from './places.ts';
import { switchGuidance } from './switches.ts';
import { tableRow, type SkillRow } from './table.ts';
import { offerOf, skillSettings, traitsOf, type Offer, type AnalysedSkill } from './traits.ts';
import { folderInPlace } from './variables.ts';

interface ConvertedSkill {
  skill: Skill;
  tabled?: SkillRow;
  result: Result;
  outputs?: FileOutput[];
  /** What is typed after `$`. */
  name?: string;
  listed?: Listed;
  fork?: Fork;
  yields?: boolean;
}

/** Commands and skills both become Codex skills. */
export function convertSkills(setup: ScopeSetup, context: Context): Converted {
  if (setup.skills.length === 0) return { items: [], guidance: switchGuidance(setup, context) };
  const settings = skillSettings(setup, context);
  const names = new Set(setup.skills.map(({ name }) => name));
  const place = skillPlacer(setup.scope, setup.skills, context);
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
  const keys = catalogKeys(listed, setup, context);
  const listNotes = catalogNotes(listed, keys, context);
  const forks = converted.flatMap(({ fork }) => fork ?? []);
  const files = converted.flatMap((one) => one.outputs ?? []);
  const isNamedByRule = setup.permissions.some(({ list, rule }) => list !== 'allow' && /^Skill\b/.test(rule));
  const tabled = converted.flatMap((one) => one.tabled ?? []);
  const skills = tabled.filter(({ hasWork }) => hasWork || isNamedByRule).map(({ row }) => row);
  return {
    items: converted.map(({ skill, result, listed: line }) => {
      const listNote = line && listNotes.get(line.name);
      return itemOf(skill, listNote ? { ...result, notes: [...(result.notes ?? []), listNote] } : result);
    }),
    outputs: [
      ...(context.layout.hidesFromGit && files.length > 0 ? [selfIgnoring(skillsRootOf(context))] : []),
      ...files,
      ...(context.layout.hidesFromGit && forks.length > 0 ? [selfIgnoring(forksFolder(context))] : []),
      ...forks.map(({ output }) => output),
      ...keys,
    ],
    table: { ...(skills.length > 0 && { skills }), ...(forks.length > 0 && { agents: forks.map(({ row }) => row) }) },
    events: tabled.flatMap(({ events }) => events),
    hints: linkHints(files, context),
    skillNames: converted.flatMap(({ name }) => name ?? []),
    guidance: [...switchGuidance(setup, context), ...personalFileGuidance(setup, context)],
    written: converted.flatMap(({ skill, tabled: one, listed: line }) =>
      one ? [{ skill, row: one.row, description: line?.description }] : [],
    ),
    yielded: setup.scope === 'user' ? converted.filter(({ yields }) => yields).map(({ skill }) => skill.id) : [],
  };
}

/** A shared skill's copy lacks one person's files, and its source has them all. */
function personalFileGuidance({ unloaded }: ScopeSetup, context: Context): string[] {
  const paths = unloaded.flatMap(({ notes, source }) => (notes[0]?.code === 'skill-file-personal' ? source.path : []));
  return (context.personal?.before.project?.setup.skills ?? []).flatMap(({ name, folder }) =>
    folder && paths.some((path) => path.startsWith(`${folder.path}/`))
      ? `The copy of the ${name} skill lacks this user's own files. Run and read its files in \`${pathForModel(folder.path, context)}\` instead.`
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
  const { name, folder } = place.type === 'new' ? place : place.existing;
  const written: SkillFolder =
    place.type === 'new'
      ? skillFolder(analysed, place, setup, context)
      : {
          outputs: [],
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
    name,
    outputs: written.outputs,
    fork: written.fork,
    listed: written.isOffered ? { name, description: offer.description } : undefined,
    yields: place.type === 'new' && place.yields,
    result: {
      outcome: tabled.events.length > 0 ? 'wrapped' : 'native',
      targets: written.fork ? [file, written.fork.output.path] : [file],
      becomes: `$${name}`,
      notes: place.notes.concat(written.notes, differenceNotes(analysed, written.fork !== undefined, context)),
      needs: filesUsedInPlace(
        analysed,
        written.outputs.some(({ role }) => role === 'link'),
      ),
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
