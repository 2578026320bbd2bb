export interface ShellWord {
  /** As written. */
  text: string;
  /** Without quotes, and with `~` and known variables replaced. Any other expansion stays as written. */
  value: string;
  /** The shell will replace some of it by text that is not known before it runs. */
  isDynamic: boolean;
  /** It holds an unquoted glob or brace list. */
  isPattern: boolean;
  /** Where `text` starts in the script that holds it. */
  start?: number;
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
  /** The file that its standard output goes to, by its own redirect or by that of a group around it. */
  stdout?: { file: ShellWord; appends: boolean };
  /** The script takes its output, as `$(…)` does. */
  isCaptured?: boolean;
  /** Its here-document or here-string. */
  inputText?: string;
  /** Its here-string as written, which Claude counts as part of the command. */
  hereString?: string;
  /** The command before it in a pipeline. */
  pipedFrom?: ShellCommand;
  /** The command that reads its output. */
  pipedTo?: ShellCommand;
  /** Where the `cd`s before it lead: absolute, or relative to the folder that the script starts in. */
  folder: string;
  /** Another command starts it, as `bash -c`, `eval` and `find -exec` do. Claude's own rules do not look that far. */
  isIndirect: boolean;
  /**
   * Set for a PowerShell command, whose `words` are those of the POSIX command that does the same: the command as
   * written, and with its cmdlet's full name.
   */
  powerShellTexts?: string[];
  /** What a PowerShell expression gives: its value, or its source where that is not known. */
  outputText?: string;
}

export interface ShellScript {
  /** In running order: a substitution comes before the command that holds it. */
  commands: ShellCommand[];
  /** False after a syntax error. `commands` then holds what could be made out. */
  isValid: boolean;
  /** PowerShell may run it. In one of `readings`: this is how PowerShell reads it. */
  isPowerShell?: boolean;
  /** Where either shell may run it: as the usual one reads it, which `commands` has too, and as the other does. */
  readings?: ShellScript[];
}

export function literalWord(value: string): ShellWord {
  return { text: value, value, isDynamic: false, isPattern: false };
}

export function valuesOf(words: ShellWord[]): string[] {
  return words.map(({ value }) => value);
}
