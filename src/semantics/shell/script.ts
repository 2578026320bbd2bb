export interface ShellWord {
  /** As written. */
  text: string;
  /** Without quotes, and with `~` and known variables replaced. Any other expansion stays as written. */
  value: string;
  /** The shell will replace some of it by text that is not known before it runs. */
  isDynamic: boolean;
  /** It holds an unquoted glob or brace list. */
  isPattern: boolean;
}

/** One simple command, from any depth of a script. */
export interface ShellCommand {
  /** The leading `NAME=value` words. */
  assignments: ShellWord[];
  /** The program and its arguments. Empty for a lone assignment, and for the redirects of a compound command. */
  words: ShellWord[];
  /** The files of its `<` redirects. */
  inputFiles: ShellWord[];
  /** The files of its `>` redirects. */
  outputFiles: ShellWord[];
  /** Its here-document or here-string. */
  inputText?: string;
  /** Its here-string as written, which Claude counts as part of the command. */
  hereString?: string;
  /** The command before it in a pipeline. */
  pipedFrom?: ShellCommand;
  /** Where the `cd`s before it lead: absolute, or relative to the folder that the script starts in. */
  folder: string;
  /** Another command starts it, as `bash -c`, `eval` and `find -exec` do. Claude's own rules do not look that far. */
  isIndirect: boolean;
}

export interface ShellScript {
  /** In running order: a substitution comes before the command that holds it. */
  commands: ShellCommand[];
  /** False after a syntax error. `commands` then holds what could be made out. */
  isValid: boolean;
}
