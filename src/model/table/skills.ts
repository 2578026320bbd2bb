import { LOCAL_FOLDER } from '../layout.ts';

/** A command or skill for which the runtime has something to do. Most need nothing and are not listed. */
export interface TableSkill {
  /** Claude's name. */
  name: string;
  /** What is typed after `$`, where that differs. */
  codexName?: string;
  /** Other names that the runtime accepts after `$`. */
  aliases?: string[];
  /** Its `SKILL.md` under Codex, as an output path. */
  file: string;
  /** `CLAUDE_SKILL_DIR`, as an output path or absolute. Commands have none. */
  folder?: string;
  plugin?: string;
  /** It belongs to this package, and is listed here for those who start Codex above it. */
  package?: string;
  /** A project further out has a skill of this name, so Codex loads neither and the runtime gives the text. */
  hidesNamesake?: true;
  /** The names of its arguments, in order. */
  arguments?: string[];
  /** Its inline shell commands, as written. */
  shell?: string[];
  /** The rules of `allowed-tools`, which the inline shell is checked against. */
  allowedTools?: string[];
  /** What follows each `@` in its text. */
  mentions?: string[];
  /** The plugin options that its text uses. */
  options?: string[];
  /** The model may pick it, and its inline shell runs then too. */
  runsWhenPicked?: true;
  /** Its text is in a role, whose subagent gets what the runtime adds. */
  isForked?: true;
}

/** Below a skills root, the folder that holds local scope's skills and ignores itself. */
export const LOCAL_SKILLS = LOCAL_FOLDER;

/** The folder that a skill gets unless it is taken. The runtime looks there for skills that no table lists. */
export function skillFolderName(name: string): string {
  return name.replace(/[^\w-]/g, '-');
}
