// Codex reports every command as Bash, and does not say which shell runs it.
import { parseShell } from './bash.ts';
import { cmdletName } from './powershell-cmdlets.ts';
import { parsePowerShell } from './powershell.ts';
import { knownInput, type ShellCommand, type ShellScript, scriptsRunBy } from './script.ts';
import { wordValues, asWritten, programAndArgs, pathFrom } from './words.ts';

export type Dialect = 'posix' | 'powershell';

interface ScriptText {
  source: string;
  dialect: Dialect;
}

const MAX_DIALECT_CHANGES = 4;
/** The aliases that are no POSIX command, or, as `type` with a file, no usual one. */
const ONLY_AN_ALIAS = /^((gc|gci|sls|sc|ac|ri|del|erase|rd|cpi|copy|mi|move|ren|rni|ni) |type \S*[./\\])/i;
const POWERSHELL_SYNTAX = /^\s*(\$\w+ += |foreach *\(|\[(System\.)?IO\.File\]::|\(Get-\w+ )/i;
const POSIX_SYNTAX = /(^|[;\n]) *(do|then) /;

/**
 * The commands of a script in the account's usual shell. The model can choose another, so a script that looks like the
 * other kind gets that as a second reading.
 */
export function parseCommandLine(source: string, known: Record<string, string>, usual: Dialect): ShellScript {
  let isInDoubt = false;
  const readWith = (choose: (own: ShellScript, other: ShellScript) => ShellScript): ShellScript =>
    withInnerScripts({ source, dialect: usual }, known, (text, variables) => {
      const own = parseAs(text, variables);
      const other = otherReading(text, variables, own);
      isInDoubt ||= other !== undefined;
      return other ? choose(own, other) : own;
    });
  const sure = readWith((own) => own);
  if (!isInDoubt) return sure;
  const guessed = readWith((_, other) => other);
  return { ...sure, isPowerShell: sure.isPowerShell ?? guessed.isPowerShell, readings: [sure, guessed] };
}

function parseAs({ source, dialect }: ScriptText, known: Record<string, string>): ShellScript {
  return dialect === 'posix' ? parseShell(source, known) : parsePowerShell(source, known);
}

function withInnerScripts(
  text: ScriptText,
  known: Record<string, string>,
  parse: typeof parseAs,
  depth: number = 0,
): ShellScript {
  const script = parse(text, known);
  const commands = script.commands.flatMap((command) => {
    const inner = innerScripts(command).map((one) =>
      depth < MAX_DIALECT_CHANGES
        ? withInnerScripts(one, { ...known, PWD: '.' }, parse, depth + 1)
        : { commands: [], isValid: false },
    );
    script.isValid &&= inner.every(({ isValid }) => isValid);
    const started = inner.flatMap((one) => one.commands);
    for (const one of started)
      Object.assign(one, { folder: pathFrom(command.folder, one.folder), isIndirect: true, offset: undefined });
    return [command, ...started];
  });
  return { ...script, commands };
}

/** The text in the dialect that it was not read in, if it looks like that one. */
function otherReading(
  { source, dialect }: ScriptText,
  known: Record<string, string>,
  { commands, isValid }: ShellScript,
): ShellScript | undefined {
  if (dialect === 'posix')
    return POWERSHELL_SYNTAX.test(source) || commands.some(isCmdlet) ? parsePowerShell(source, known) : undefined;
  const posix = !isValid || POSIX_SYNTAX.test(source) ? parseShell(source, known) : undefined;
  return posix?.isValid ? posix : undefined;
}

function isCmdlet({ words }: ShellCommand): boolean {
  const name = words[0]?.text ?? '';
  return (name.includes('-') && cmdletName(name) !== undefined) || ONLY_AN_ALIAS.test(asWritten(words));
}

/** The scripts for another shell that a command starts. `parseShell` has followed those from one POSIX shell to the next. */
function innerScripts(command: ShellCommand): ScriptText[] {
  const started = programAndArgs(command);
  const program = started.program.toLowerCase().replace(/\.exe$/, '');
  const args = wordValues(started.args);
  const after = (option: RegExp): string[] => {
    const index = args.findIndex((arg) => option.test(arg));
    return index < 0 ? [] : args.slice(index + 1);
  };
  // The commands of cmd are aliases in PowerShell, but for their switches.
  if (program === 'cmd') {
    const source = after(/^\/[ck]$/i).join(' ');
    return [{ source: source.replace(/ \/\w\b(?!\/)/g, ''), dialect: 'powershell' }];
  }
  if (program === 'pwsh' || program === 'powershell') {
    const [encoded] = after(/^-e(c|nc\w*)?$/i);
    const source = encoded ? Buffer.from(encoded, 'base64').toString('utf16le') : after(/^-c(o\w*)?$/i).join(' ');
    return [{ source: /^-?$/.test(source) ? (knownInput(command) ?? '') : source, dialect: 'powershell' }];
  }
  const posix = command.powerShellTexts ? scriptsRunBy(command) : [];
  return posix.map(({ source }) => ({ source, dialect: 'posix' }));
}
