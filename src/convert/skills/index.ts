import { hidesFromModel, POLICY_FILE, SKILL_FILE } from '../../codex/skills.ts';
import { collect, sortedBy } from '../../model/collections.ts';
import { itemOf, type Result } from '../../model/item.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Output } from '../../model/output.ts';
import type { ScopeSetup, Skill } from '../../model/setup.ts';
import { variablePlaceholders } from '../../semantics/template.ts';
import type { Context, Converted } from '../converter.ts';
import { isProvidedEarlier, nativePluginKey } from '../plugins/location.ts';
import { catalogNotes, descriptionsSwitch, type Listed } from './catalog.ts';
import { selfIgnoring, skillFolder } from './folder.ts';
import { differenceNotes } from './notes.ts';
import { skillPlacer, skillsRootOf, type Place } from './places.ts';
import { switchGuidance } from './switches.ts';
import { tableEntry, type Entered } from './table.ts';
import { offerOf, skillSettings, traitsOf, type Offer, type Studied } from './traits.ts';
import { folderInPlace } from './variables.ts';

interface ConvertedSkill {
  skill: Skill;
  entered?: Entered;
  result: Result;
  outputs?: Output[];
  listed?: Listed;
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

  const listed = collect(converted, (one) => one.listed);
  const listNotes = catalogNotes(listed, context);
  const files = collect(converted, (one) => one.outputs);
  const isNamedByRule = setup.permissions.some(({ list, rule }) => list !== 'allow' && /^Skill\b/.test(rule));
  const entered = collect(converted, (one) => one.entered);
  const skills = entered.filter(({ hasWork }) => hasWork || isNamedByRule).map(({ entry }) => entry);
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
    events: entered.some(({ needsRuntime }) => needsRuntime) ? ['UserPromptSubmit'] : [],
    guidance: switchGuidance(setup, context),
    yielded: setup.scope === 'user' ? converted.filter(({ yields }) => yields).map(({ skill }) => skill.id) : [],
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

function convertSkill(studied: Studied, place: Place, setup: ScopeSetup, context: Context): ConvertedSkill {
  const { skill, offer } = studied;
  if (place.type === 'taken') {
    return { skill, result: { outcome: 'manual', notes: [note('skill-name-taken', place.existing.folder)] } };
  }
  if (place.type === 'new' && context.existing.isSkillsRootForeign) {
    return { skill, result: { outcome: 'manual', notes: [note('skill-folders-linked', context.existing.skillsRoot)] } };
  }
  const { name, folder } = place.type === 'new' ? place : place.existing;
  const written =
    place.type === 'new'
      ? skillFolder(studied, place, setup, context)
      : {
          outputs: [],
          notes: unconvertedNotes(studied),
          base: folderInPlace(skill, setup, context),
          openOptions: [],
          isOffered: offer.isOffered,
        };
  const file = `${folder}/${SKILL_FILE}`;
  const entered = tableEntry(studied, name, file, written);
  return {
    skill,
    entered,
    outputs: written.outputs,
    listed: written.isOffered ? { name, description: offer.description } : undefined,
    yields: place.type === 'new' && place.yields,
    result: {
      outcome: entered.needsRuntime ? 'wrapped' : 'native',
      targets: [file],
      becomes: `$${name}`,
      notes: place.notes.concat(written.notes, differenceNotes(studied)),
      needs: filesUsedInPlace(studied),
    },
  };
}

/** Its own folder where the text leads back there, and the Claude files that its inline shell and mentions name. */
function filesUsedInPlace({ skill: { folder, body, plugin }, traits }: Studied): string[] | undefined {
  if (plugin !== undefined || !(traits.reachesOutside || body.includes('.claude/'))) return undefined;
  const own = folder && (traits.reachesOutside || body.includes(`${folder.path}/`)) ? [folder.path] : [];
  const texts = [...traits.shell, ...traits.fileMentions];
  const named = texts.flatMap((text) => text.match(/(?<!(?:~|HOME\}?"?)\/)\.claude\/[\w./-]*\w/g) ?? []);
  return [...own, ...named];
}

function unconvertedNotes({ skill: { body, files }, offer: { isOffered }, traits: { placeholders } }: Studied): Note[] {
  const isWronglyOffered = !isOffered && !hidesFromModel(files.find(({ path }) => path === POLICY_FILE)?.bytes);
  const isAffected = isWronglyOffered || placeholders.length > 0 || variablePlaceholders(body).length > 0;
  return [note(isAffected ? 'skill-read-unconverted' : 'skill-already-in-codex')];
}
