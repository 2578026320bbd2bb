import { unique } from '../../model/collections.ts';
import type { TableSkill } from '../../model/table/skills.ts';
import { listOf } from './fields.ts';
import type { SkillFolder } from './folder.ts';
import type { Studied } from './traits.ts';

export interface Entered {
  entry: TableSkill;
  /** The runtime has a use for the entry, if it runs at all. */
  hasWork: boolean;
  /** Without the runtime, the skill does less than in Claude. */
  needsRuntime: boolean;
}

export function tableEntry(
  { skill, traits, offer: { canBeTyped } }: Studied,
  name: string,
  file: string,
  { base, openOptions }: SkillFolder,
): Entered {
  const shortName = skill.plugin === undefined ? skill.name : skill.name.slice(skill.plugin.length + 1);
  const aliases = canBeTyped ? unique([skill.name, shortName, ...skill.aliases]).filter((one) => one !== name) : [];
  const shell = traits.shellRunner === 'runtime' ? traits.shell : [];
  const expands = shell.length > 0 || traits.fileMentions.length > 0;
  // A plugin's short names are a convenience that is not worth a hook of its own.
  const hasOtherName = aliases.some((alias) => skill.plugin === undefined || alias !== shortName);
  const needsRuntime = canBeTyped && (expands || hasOtherName || openOptions.length > 0);
  return {
    entry: {
      name: skill.name,
      codexName: name === skill.name ? undefined : name,
      aliases: unlessEmpty(aliases),
      file,
      plugin: skill.plugin,
      ...(expands && {
        folder: base,
        arguments: unlessEmpty(traits.argumentNames),
        shell: unlessEmpty(shell),
        allowedTools: unlessEmpty(shell.length > 0 ? listOf(skill.frontmatter['allowed-tools']) : []),
        mentions: unlessEmpty(traits.mentions),
      }),
      options: unlessEmpty(openOptions),
    },
    hasWork: needsRuntime || aliases.length > 0 || skill.frontmatter.hooks !== undefined,
    needsRuntime,
  };
}

function unlessEmpty(values: string[]): string[] | undefined {
  return values.length > 0 ? values : undefined;
}
