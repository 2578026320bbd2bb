// Commands and skills both become Codex skills, with a row in the table where the runtime has work to do.
import { sortedBy, unique } from '../../base/collections.ts';
import { variablePlaceholders } from '../../claude/rules/template.ts';
import { hidesFromModel, POLICY_FILE, SKILL_FILE } from '../../codex/skills.ts';
import type { CodexEvent } from '../../model/codex-events.ts';
import type { CodexSkill } from '../../model/converted.ts';
import { itemOf, type Result } from '../../model/item.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { ScopeSetup, Skill } from '../../model/setup.ts';
import type { TableSkill } from '../../model/table/parts.ts';
import { agentEvents } from '../agents/role.ts';
import { setupsFor, type Context, type Converted } from '../converter.ts';
import { listField } from '../frontmatter.ts';
import { hasNamesakeFurtherOut } from '../packages.ts';
import { isProvidedEarlier, nativePluginKey } from '../plugins.ts';
import { folderInPlace } from '../variables.ts';
import { catalogKeys, catalogNotes, type Listed, switchGuidance } from './catalog.ts';
import { type WrittenSkill, writtenSkill, hasLinks, linkHints } from './folder.ts';
import type { Fork } from '../agents/fork.ts';
import { differenceNotes } from './notes.ts';
import { skillPlacer, type SkillPlace } from './places.ts';
import { offerOf, skillSettings, traitsOf, type Offer, type AnalysedSkill } from './traits.ts';

interface ConvertedSkill {
  skill: Skill;
  tabled?: SkillRow;
  result: Result;
  value?: CodexSkill;
  listed?: Listed;
  fork?: Fork;
  yields?: boolean;
}

export interface SkillRow {
  row: TableSkill;
  /** The runtime has a use for the row, if it runs at all. */
  hasWork: boolean;
  /** On which the runtime must run, or the skill does less than in Claude. */
  events: CodexEvent[];
}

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

function convertSkill(analysed: AnalysedSkill, place: SkillPlace, setup: ScopeSetup, context: Context): ConvertedSkill {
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
  const tabled = skillRow(analysed, name, file, written, hasNamesakeFurtherOut(name, context));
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

export function skillRow(
  { skill, traits, offer: { canBeTyped, isOffered } }: AnalysedSkill,
  name: string,
  file: string,
  { base, openOptions, fork, folder }: WrittenSkill,
  hidesNamesake: boolean,
): SkillRow {
  const shortName = skill.plugin === undefined ? skill.name : skill.name.slice(skill.plugin.length + 1);
  const aliases = canBeTyped ? unique([skill.name, shortName, ...skill.aliases]).filter((one) => one !== name) : [];
  const shell = traits.shellRunner === 'runtime' ? traits.shell : [];
  const expands = shell.length > 0 || traits.fileMentions.length > 0;
  // A plugin's short names are a convenience that is not worth a hook of its own.
  const hasOtherName = aliases.some((alias) => skill.plugin === undefined || alias !== shortName);
  const actsWhenTyped = canBeTyped && (expands || hasOtherName || hidesNamesake || openOptions.length > 0);
  // A forked skill's subagent runs the commands itself, so that their output stays out of the conversation.
  const runsWhenPicked = isOffered && shell.length > 0 && !fork;
  const events: CodexEvent[] = [
    ...(actsWhenTyped || runsWhenPicked ? ['UserPromptSubmit' as const] : []),
    ...(runsWhenPicked ? ['PreToolUse' as const] : []),
    ...(fork && actsWhenTyped ? ['SubagentStart' as const] : []),
    ...(fork ? agentEvents(fork.row) : []),
  ];
  return {
    row: {
      name: skill.name,
      codexName: name === skill.name ? undefined : name,
      aliases: unlessEmpty(aliases),
      file,
      plugin: skill.plugin,
      ...(expands && {
        folder: base,
        arguments: unlessEmpty(traits.argumentNames),
        shell: unlessEmpty(shell),
        allowedTools: unlessEmpty(shell.length > 0 ? listField(skill.frontmatter['allowed-tools']) : []),
        mentions: unlessEmpty(traits.mentions),
      }),
      options: unlessEmpty(openOptions),
      runsWhenPicked: runsWhenPicked || undefined,
      hidesNamesake: hidesNamesake || undefined,
      isForked: fork && true,
    },
    // Codex shows the model the original of a linked skill, which only its row tells from any other file.
    hasWork:
      (folder !== undefined && !folder.page) ||
      events.length > 0 ||
      aliases.length > 0 ||
      skill.frontmatter.hooks !== undefined,
    events,
  };
}

function unlessEmpty(values: string[]): string[] | undefined {
  return values.length > 0 ? values : undefined;
}
