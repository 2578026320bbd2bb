import { unique } from '../../base/collections.ts';
import type { CodexEvent } from '../../model/codex-events.ts';
import type { TableSkill } from '../../model/table/parts.ts';
import { eventsOf } from '../agents/role.ts';
import { listField } from './fields.ts';
import type { WrittenSkill } from './folder.ts';
import type { AnalysedSkill } from './traits.ts';

export interface SkillRow {
  row: TableSkill;
  /** The runtime has a use for the row, if it runs at all. */
  hasWork: boolean;
  /** On which the runtime must run, or the skill does less than in Claude. */
  events: CodexEvent[];
}

export function tableRow(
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
    ...(fork ? eventsOf(fork.row) : []),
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
