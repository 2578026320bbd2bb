// Commands and skills both become Codex skills, each with a row in the table.
import { applying, sortedBy, unique } from '../../base/collections.ts';
import { scalarText } from '../../base/json.ts';
import { lackingCounterpart } from '../../claude/rules/claude-tools.ts';
import { COMPOSER_COMMANDS, SKILL_FILE } from '../../codex/skills.ts';
import { allValues } from '../../model/converted.ts';
import type { CodexEvent } from '../../model/hooks.ts';
import { type Notes, withNotes, itemOf } from '../../model/item.ts';
import { note } from '../../model/notes/index.ts';
import { foldersAbove } from '../../model/output.ts';
import type { Skill } from '../../model/setup.ts';
import type { TableSkill } from '../../model/table/parts.ts';
import { agentEvents } from '../agents/role.ts';
import { listNote, unlessEmpty, leftOut, setupsFor, type Context, type Converted, listField } from '../converter.ts';
import { isGranted, leavingRulesOf } from '../grants.ts';
import { hasNamesakeFurtherOut } from '../packages.ts';
import { enabledInCodex, isProvidedEarlier } from '../plugins.ts';
import { folderInPlugin } from '../variables.ts';
import { catalogOf, switchGuidance } from './catalog.ts';
import { type WrittenSkill, writtenSkill, hasLinks, linkHints } from './folder.ts';
import { skillPlacer, type SkillPlace } from './places.ts';
import { offerOf, traitsOf, type AnalysedSkill } from './traits.ts';

const ACTIVE_KEYS = `name description when_to_use argument-hint arguments disable-model-invocation user-invocable
  allowed-tools disallowed-tools model effort context agent background hooks paths shell`.split(/\s+/);
/** They describe the skill to people and change nothing in either tool. */
const KEYS_FOR_PEOPLE = ['metadata', 'license', 'compatibility', 'version', 'author', 'tags'];
const BY_LETTERS = new Map([...ACTIVE_KEYS.map((key) => [letters(key), key] as const), ['tools', 'allowed-tools']]);

export function convertSkills(context: Context): Converted {
  const { setup } = context;
  const guidance = [...switchGuidance(context), ...personalFileGuidance(context)];
  if (setup.skills.length === 0) return { guidance };
  const setups = setupsFor(context);
  const place = skillPlacer(context);
  // Sorted, so that the order of reading never decides who keeps a name. A nested skill is the one to give way.
  const parts = sortedBy(setup.skills, ({ id, nestedIn = '' }) => `${nestedIn}\0${id}`).map((skill) => {
    const offer = offerOf(skill, setups);
    if (!offer.isOffered && !offer.canBeTyped) return leftOut(skill, note('skill-off'));
    if (isProvidedEarlier(skill, context)) return leftOut(skill, note('skill-provided-by-other-scope'));
    // Codex's plugin system drops most commands and renames the rest, so those are still converted.
    const found = (skill.kind === 'skill' && enabledInCodex(skill.plugin, context)) || place(skill);
    if ('code' in found) return leftOut(skill, found);
    if (found.ownVersion) return keepOwnVersion(skill, offer, found);
    return convertSkill({ skill, offer, traits: traitsOf(skill, context) }, found, context);
  });
  const values = allValues(parts);
  const { config, notes } = catalogOf(values.skills, context);
  return {
    ...values,
    items: values.items.map((item) => withNotes(item, [notes.get(item.id)])),
    config,
    hints: linkHints(values.skills, context),
    guidance,
  };
}

/** A shared skill's copy lacks one person's files, and its source has them all. */
function personalFileGuidance(context: Context): string[] {
  const { unloaded } = context.setup;
  const paths = unloaded.flatMap(({ notes, source }) => (notes[0]?.code === 'skill-file-personal' ? source.path : []));
  const holders = new Set(paths.flatMap(foldersAbove));
  return (context.before.project?.setup.skills ?? []).flatMap(({ name, folder }) =>
    folder && holders.has(folder.path)
      ? `The copy of the ${name} skill lacks this user's own files. Run and read its files in \`${context.target.forModel(folder.path)}\` instead.`
      : [],
  );
}

/** Nothing of Claude's text is used, its inline shell included. The row lets its hooks and `Skill` rules find the skill. */
function keepOwnVersion(skill: Skill, offer: AnalysedSkill['offer'], place: SkillPlace): Converted {
  const { name, path, ownVersion } = place;
  const codexName = name === skill.name ? undefined : name;
  const row: TableSkill = { name: skill.name, codexName, file: `${path}/${SKILL_FILE}`, plugin: skill.plugin };
  const limits = applying(
    listField(skill.frontmatter['disallowed-tools']).length > 0 && 'disallowed-tools',
    !offer.isOffered && !ownVersion?.isManualOnly && 'disable-model-invocation',
  );
  const notes = [note('skill-own-version', path), ...place.notes, listNote('skill-own-version-limits', limits)];
  return {
    items: [itemOf(skill, { outcome: 'native', targets: [row.file], becomes: `$${name}`, notes })],
    skills: [{ source: skill, name, row, description: offer.isOffered ? offer.description : undefined }],
    table: { skills: [row] },
  };
}

function convertSkill(analysed: AnalysedSkill, place: SkillPlace, context: Context): Converted {
  const { skill, offer } = analysed;
  const { name } = place;
  const written = writtenSkill(analysed, place, context);
  const { folder, fork } = written;
  const { row, events } = skillRow(analysed, place, written, context);
  const leaving = leavingRulesOf(skill);
  const asked = leaving.filter((rule) => !isGranted(context.options.granted, rule, skill.name));
  const item = itemOf(skill, {
    outcome: events.length > 0 || leaving.length > 0 ? 'wrapped' : 'native',
    targets: folder ? [] : [row.file],
    becomes: `$${name}`,
    notes: [
      ...place.notes,
      ...written.notes,
      listNote('skill-leaves-sandbox', asked),
      ...differenceNotes(analysed, fork !== undefined),
    ],
    needs: filesUsedInPlace(analysed, hasLinks(folder)),
  });
  return {
    items: [item],
    skills: [{ source: skill, name, row, folder, description: written.isOffered ? offer.description : undefined }],
    agents: applying(fork?.agent),
    table: { skills: [row], agents: applying(fork?.row) },
    events,
    yielded: applying(place.yields && context.target.isEverywhere && skill.id),
  };
}

/** Its own folder where the text leads back there, and the Claude files that its inline shell and mentions name. */
function filesUsedInPlace({ skill, traits }: AnalysedSkill, isLinked: boolean): string[] | undefined {
  const { folder, body, plugin } = skill;
  const leadsBack = isLinked || traits.needsOriginal || body.includes('${CLAUDE_SKILL_DIR}');
  if (plugin !== undefined || !(leadsBack || body.includes('.claude/'))) return undefined;
  const own = folder && (leadsBack || body.includes(`${folder.path}/`)) ? [folder.path] : [];
  const texts = [...traits.shell, ...traits.fileMentions];
  const named = texts.flatMap((text) => text.match(/(?<!(?:~|HOME\}?"?)\/)\.claude\/[\w./-]*\w/g) ?? []);
  return [...own, ...named];
}

/** `events` are those on which the runtime must run, or the skill does less than in Claude. */
function skillRow(
  { skill, traits, offer: { canBeTyped, isOffered } }: AnalysedSkill,
  { name, path }: SkillPlace,
  { base, openOptions, fork, isLong }: WrittenSkill,
  context: Context,
): { row: TableSkill; events: CodexEvent[] } {
  const hidesNamesake = hasNamesakeFurtherOut(name, context);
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
    isOffered && isLong && 'PostToolUse',
    fork && actsWhenTyped && 'SubagentStart',
    ...(fork ? agentEvents(fork.row) : []),
  );
  return {
    row: {
      name: skill.name,
      codexName: name === skill.name ? undefined : name,
      aliases: unlessEmpty(aliases),
      file: `${path}/${SKILL_FILE}`,
      plugin: skill.plugin,
      inPlugin: folderInPlugin(skill, context.setup),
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

/** Where the converted skill differs from Claude's. */
function differenceNotes(analysed: AnalysedSkill, hasRole: boolean): Notes {
  const { skill, offer, traits } = analysed;
  const strange = Object.keys(skill.frontmatter).filter((key) => ![...ACTIVE_KEYS, ...KEYS_FOR_PEOPLE].includes(key));
  const meant = (key: string): string | undefined => BY_LETTERS.get(letters(key));
  const misspelt = strange.filter(meant).map((key) => `${key} for ${meant(key)}`);
  const unknown = strange.filter((key) => !meant(key));
  return [
    !offer.canBeTyped && note('skill-can-be-typed'),
    offer.canBeTyped && COMPOSER_COMMANDS.includes(skill.name) && note('skill-shadowed'),
    offer.isOffered && offer.condition !== undefined && note('skill-always-offered', offer.condition),
    listField(skill.frontmatter['allowed-tools']).length > 0 && note('skill-allowed-tools'),
    ...(hasRole ? [] : rolelessNotes(analysed)),
    traits.shell.length > 0 && traits.shellRunner === 'model' && note('skill-powershell'),
    listNote('skill-claude-tools', lackingCounterpart(listField(skill.frontmatter['allowed-tools']))),
    listNote('skill-misspelt-key', misspelt),
    listNote('skill-unknown-key', unknown),
  ];
}

/** What the role of a skill with `context: fork` would settle, or have its own notes for. */
function rolelessNotes({ skill: { frontmatter } }: AnalysedSkill): Notes {
  const chosen = ['model', 'effort'].flatMap((key) => {
    const value = scalarText(frontmatter[key]);
    return value === undefined || value === 'inherit' ? [] : `${key}: ${value}`;
  });
  return [
    frontmatter.context === 'fork' && note('skill-fork', scalarText(frontmatter.agent)),
    listNote('skill-model', chosen),
    listNote('skill-disallowed-tools', listField(frontmatter['disallowed-tools'])),
  ];
}

function letters(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, '');
}
