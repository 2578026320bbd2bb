import { hidesFromModel, POLICY_FILE, SKILL_FILE } from '../../codex/skills.ts';
import { sortedBy, unique } from '../../model/collections.ts';
import { itemOf, type Result } from '../../model/item.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Output } from '../../model/output.ts';
import type { ScopeSetup, Skill } from '../../model/setup.ts';
import type { TableSkill } from '../../model/table/skills.ts';
import { variablePlaceholders } from '../../semantics/template.ts';
import type { Context, Converted } from '../converter.ts';
import { isProvidedEarlier, nativePluginKey } from '../plugins/location.ts';
import { catalogNotes, descriptionsSwitch, type Listed } from './catalog.ts';
import { selfIgnoring, skillFolder } from './folder.ts';
import { differenceNotes } from './notes.ts';
import { skillPlacer, skillsRootOf, type Place } from './places.ts';
import { tableEntry, type Entered } from './table.ts';
import { offerOf, skillSettings, traitsOf, type Offer, type SkillSettings, type Traits } from './traits.ts';
import { folderInPlace } from './variables.ts';

interface ConvertedSkill extends Partial<Entered> {
  skill: Skill;
  result: Result;
  outputs?: Output[];
  listed?: Listed;
  yields?: boolean;
}

/** Commands and skills both become Codex skills. */
export function convertSkills(setup: ScopeSetup, context: Context): Converted {
  const settings = skillSettings(setup, context);
  const place = skillPlacer(setup.scope, setup.skills, context);
  // Sorted, so that the order of reading never decides who keeps a name. A nested skill is the one to give way.
  const converted = sortedBy(setup.skills, ({ id, nestedIn = '' }) => `${nestedIn}\0${id}`).map(
    (skill): ConvertedSkill => {
      const result = reasonToLeave(skill, offerOf(skill, settings), context);
      return result ? { skill, result } : convertSkill(skill, place(skill), settings, setup, context);
    },
  );

  const listed = converted.flatMap((one) => one.listed ?? []);
  const listNotes = catalogNotes(listed, context);
  const files = converted.flatMap(({ outputs = [] }) => outputs);
  const isNamedByRule = setup.permissions.some(({ list, rule }) => list !== 'allow' && /^Skill\b/.test(rule));
  const skills: TableSkill[] = converted.flatMap(({ entry, hasWork }) =>
    entry && (hasWork || isNamedByRule) ? entry : [],
  );
  return {
    items: converted.map(({ skill, result, listed: line }) => {
      const listNote = line && listNotes.get(line.name);
      return itemOf(skill, listNote ? { ...result, notes: [...(result.notes ?? []), listNote] } : result);
    }),
    outputs: [
      ...(setup.scope === 'local' && files.length > 0 ? [selfIgnoring(skillsRootOf('local', context))] : []),
      ...files,
      ...(listed.length > 0 ? descriptionsSwitch(context) : []),
    ],
    table: skills.length > 0 ? { skills } : {},
    events: converted.some(({ needsRuntime }) => needsRuntime) ? ['UserPromptSubmit'] : [],
    yielded: unique(converted.flatMap(({ skill, yields }) => (yields && setup.scope === 'user' ? skill.id : []))),
  };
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

function convertSkill(
  skill: Skill,
  place: Place,
  settings: SkillSettings,
  setup: ScopeSetup,
  context: Context,
): ConvertedSkill {
  if (place.type === 'taken') {
    return { skill, result: { outcome: 'manual', notes: [note('skill-name-taken', place.existing.folder)] } };
  }
  const offer = offerOf(skill, settings);
  const traits = traitsOf(skill, settings);
  const { name, folder } = place.type === 'new' ? place : place.existing;
  const written =
    place.type === 'new'
      ? skillFolder({ skill, offer, traits, declaredName: place.declaredName, folder }, setup, context)
      : {
          outputs: [],
          notes: unconvertedNotes(skill, offer, traits),
          base: folderInPlace(skill, setup, context),
          openOptions: [],
          isOffered: offer.isOffered,
        };
  const file = `${folder}/${SKILL_FILE}`;
  const entered = tableEntry(skill, { ...written, name, file, traits, canBeTyped: offer.canBeTyped });
  return {
    skill,
    ...entered,
    outputs: written.outputs,
    listed: written.isOffered ? { name, description: offer.description } : undefined,
    yields: place.type === 'new' && place.yields,
    result: {
      outcome: entered.needsRuntime ? 'wrapped' : 'native',
      targets: [file],
      becomes: `$${name}`,
      notes: [...place.notes, ...written.notes, ...differenceNotes(skill, offer, traits)],
      ...(skill.folder && traits.reachesOutside && skill.plugin === undefined && { needs: [skill.folder.path] }),
    },
  };
}

function unconvertedNotes({ body, files }: Skill, { isOffered }: Offer, { placeholders }: Traits): Note[] {
  const isWronglyOffered = !isOffered && !hidesFromModel(files.find(({ path }) => path === POLICY_FILE)?.bytes);
  const isAffected = isWronglyOffered || placeholders.length > 0 || variablePlaceholders(body).length > 0;
  return [note(isAffected ? 'skill-read-unconverted' : 'skill-already-in-codex')];
}
