// Commands and skills both become Codex skills, with a row in the table where the runtime has work to do.
import { applying, sortedBy, unique } from '../../base/collections.ts';
import { variablePlaceholders } from '../../claude/rules/template.ts';
import { hidesFromModel, POLICY_FILE, SKILL_FILE } from '../../codex/skills.ts';
import type { CodexEvent } from '../../model/hooks.ts';
import { allValues } from '../../model/converted.ts';
import { withNotes, itemOf } from '../../model/item.ts';
import { note, type Note } from '../../model/notes/index.ts';
import type { Skill } from '../../model/setup.ts';
import type { TableSkill } from '../../model/table/parts.ts';
import { agentEvents } from '../agents/role.ts';
import { leftOut, setupsFor, type Context, type Converted } from '../converter.ts';
import { listField } from '../frontmatter.ts';
import { hasNamesakeFurtherOut } from '../packages.ts';
import { enabledInCodex, isProvidedEarlier } from '../plugins.ts';
import { folderInPlace } from '../variables.ts';
import { catalogOf, switchGuidance } from './catalog.ts';
import { type WrittenSkill, writtenSkill, hasLinks, linkHints } from './folder.ts';
import { differenceNotes } from './notes.ts';
import { skillPlacer, type SkillPlace } from './places.ts';
import { offerOf, skillSettings, traitsOf, type Offer, type AnalysedSkill } from './traits.ts';

export function convertSkills(context: Context): Converted {
  const { setup } = context;
  if (setup.skills.length === 0) return { guidance: switchGuidance(context) };
  const settings = skillSettings(setupsFor(context));
  const names = new Set(setup.skills.map(({ name }) => name));
  const place = skillPlacer(setup.skills, context);
  // Sorted, so that the order of reading never decides who keeps a name. A nested skill is the one to give way.
  const parts = sortedBy(setup.skills, ({ id, nestedIn = '' }) => `${nestedIn}\0${id}`).map((skill) => {
    const offer = offerOf(skill, settings);
    const reason = reasonToLeave(skill, offer, context);
    if (reason) return leftOut(skill, reason);
    return convertSkill({ skill, offer, traits: traitsOf(skill, settings, names) }, place(skill), context);
  });
  const values = allValues(parts);
  const { config, notes } = catalogOf(values.skills, context);
  const isNamedByRule = setup.permissions.some(({ list, rule }) => list !== 'allow' && /^Skill\b/.test(rule));
  return {
    ...values,
    items: values.items.map((item) => withNotes(item, applying(notes.get(item.id)))),
    config,
    table: { ...values.table, ...(isNamedByRule && { skills: values.skills.map(({ row }) => row) }) },
    hints: linkHints(values.skills, context),
    guidance: [...switchGuidance(context), ...personalFileGuidance(context)],
  };
}

/** A shared skill's copy lacks one person's files, and its source has them all. */
function personalFileGuidance(context: Context): string[] {
  const { unloaded } = context.setup;
  const paths = unloaded.flatMap(({ notes, source }) => (notes[0]?.code === 'skill-file-personal' ? source.path : []));
  return (context.before.project?.setup.skills ?? []).flatMap(({ name, folder }) =>
    folder && paths.some((path) => path.startsWith(`${folder.path}/`))
      ? `The copy of the ${name} skill lacks this user's own files. Run and read its files in \`${context.target.forModel(folder.path)}\` instead.`
      : [],
  );
}

function reasonToLeave(skill: Skill, { isOffered, canBeTyped }: Offer, context: Context): Note | undefined {
  if (!isOffered && !canBeTyped) return note('skill-off');
  if (isProvidedEarlier(skill, context)) return note('skill-provided-by-other-scope');
  // Codex's plugin system drops most commands and renames the rest, so those are still converted.
  return skill.kind === 'skill' ? enabledInCodex(skill.plugin, context) : undefined;
}

function convertSkill(analysed: AnalysedSkill, place: SkillPlace, context: Context): Converted {
  const { skill, offer } = analysed;
  const { target, existing } = context;
  if (place.type === 'taken') return leftOut(skill, note('skill-name-taken', place.existing.folder));
  const isNew = place.type === 'new';
  if (isNew && existing.isSkillsRootForeign) return leftOut(skill, note('skill-folders-linked', existing.skillsRoot));
  const { name } = isNew ? place : place.existing;
  const file = `${isNew ? target.skillFolder(place.folder) : place.existing.folder}/${SKILL_FILE}`;
  const written = isNew ? writtenSkill(analysed, place, context) : readInPlace(analysed, context);
  const { folder, fork } = written;
  const { row, events } = skillRow(analysed, name, file, written, hasNamesakeFurtherOut(name, context));
  // Codex shows the model the original of a linked skill, which only its row tells from any other file.
  const isOneLink = folder !== undefined && !folder.page;
  const needsRow = isOneLink || events.length > 0 || row.aliases !== undefined || skill.frontmatter.hooks !== undefined;
  const item = itemOf(skill, {
    outcome: events.length > 0 ? 'wrapped' : 'native',
    targets: folder ? [] : [file],
    becomes: `$${name}`,
    notes: [...place.notes, ...written.notes, ...differenceNotes(analysed, fork !== undefined, context)],
    needs: filesUsedInPlace(analysed, hasLinks(folder)),
  });
  return {
    items: [item],
    skills: [{ source: skill, name, row, folder, description: written.isOffered ? offer.description : undefined }],
    agents: applying(fork?.agent),
    table: { skills: applying(needsRow && row), agents: applying(fork?.row) },
    events,
    yielded: applying(isNew && place.yields && target.isEverywhere && skill.id),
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

/** A skill that Codex reads already, with no conversion. */
function readInPlace({ skill, offer: { isOffered }, traits }: AnalysedSkill, context: Context): WrittenSkill {
  const isWronglyOffered = !isOffered && !hidesFromModel(skill.files.find(({ path }) => path === POLICY_FILE)?.bytes);
  const isAffected = isWronglyOffered || traits.placeholders.length > 0 || variablePlaceholders(skill.body).length > 0;
  const notes = applying(
    note(isAffected ? 'skill-read-unconverted' : 'skill-already-in-codex'),
    traits.savesInOwnFolder && note('skill-folder-read-only'),
  );
  return { notes, base: folderInPlace(skill, context), openOptions: [], isOffered };
}

/** `events` are those on which the runtime must run, or the skill does less than in Claude. */
function skillRow(
  { skill, traits, offer: { canBeTyped, isOffered } }: AnalysedSkill,
  name: string,
  file: string,
  { base, openOptions, fork }: WrittenSkill,
  hidesNamesake: boolean,
): { row: TableSkill; events: CodexEvent[] } {
  const shortName = skill.plugin === undefined ? skill.name : skill.name.slice(skill.plugin.length + 1);
  const aliases = canBeTyped ? unique([skill.name, shortName, ...skill.aliases]).filter((one) => one !== name) : [];
  const shell = traits.shellRunner === 'runtime' ? traits.shell : [];
  const expands = shell.length > 0 || traits.fileMentions.length > 0;
  // A plugin's short names are a convenience that is not worth a hook of its own.
  const hasOtherName = aliases.some((alias) => skill.plugin === undefined || alias !== shortName);
  const actsWhenTyped = canBeTyped && (expands || hasOtherName || hidesNamesake || openOptions.length > 0);
  // A forked skill's subagent runs the commands itself, so that their output stays out of the conversation.
  const runsWhenPicked = isOffered && shell.length > 0 && !fork;
  const events = applying<CodexEvent>(
    (actsWhenTyped || runsWhenPicked) && 'UserPromptSubmit',
    runsWhenPicked && 'PreToolUse',
    fork && actsWhenTyped && 'SubagentStart',
    ...(fork ? agentEvents(fork.row) : []),
  );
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
    events,
  };
}

function unlessEmpty(values: string[]): string[] | undefined {
  return values.length > 0 ? values : undefined;
}
