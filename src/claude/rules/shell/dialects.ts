// Codex reports every command as Bash, and does not say which shell runs it.
import { pathFrom } from './folders.ts';
import { programOf } from './options.ts';
import { parseShell } from './parse.ts';
import { cmdletName } from './powershell/cmdlets.ts';
import { parsePowerShell } from './powershell/parse.ts';
import { knownInput } from './printed.ts';
import { valuesOf, type ShellCommand, type ShellScript } from './script.ts';
import { scriptsRunBy, unwrapped } from './wrappers.ts';

export type Dialect = 'posix' | 'powershell';

interface ScriptText {
  source: string;
  dialect: Dialect;
}

const MAX_DEPTH = 4;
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
  const sure = withInnerScripts({ source, dialect: usual }, known, (text, variables) => {
    const script = parseAs(text, variables);
    isInDoubt ||= otherReading(text, variables, script) !== undefined;
    return script;
  });
  if (!isInDoubt) return sure;
  const guessed = withInnerScripts({ source, dialect: usual }, known, (text, variables) => {
    const script = parseAs(text, variables);
    return otherReading(text, variables, script) ?? script;
  });
  return { ...sure, isPowerShell: sure.isPowerShell ?? guessed.isPowerShell, readings: [sure, guessed] };
}

/** A guard must pass each of these by itself, so that a wrong guess at the shell can only add a refusal. */
export function readingsOf<Read extends { readings?: Read[] }>(read: Read): Read[] {
  return read.readings ?? [read];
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
      depth < MAX_DEPTH
        ? withInnerScripts(one, { ...known, PWD: '.' }, parse, depth + 1)
        : { commands: [], isValid: false },
    );
    script.isValid &&= inner.every(({ isValid }) => isValid);
    const started = inner.flatMap((one) => one.commands);
    for (const one of started) Object.assign(one, { folder: pathFrom(command.folder, one.folder), isIndirect: true });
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
  return (
    (name.includes('-') && cmdletName(name) !== undefined) ||
    ONLY_AN_ALIAS.test(words.map(({ text }) => text).join(' '))
  );
}

/** The scripts for another shell that a command starts. `parseShell` has followed those from one POSIX shell to the next. */
function innerScripts(command: ShellCommand): ScriptText[] {
  const words = unwrapped(command.words);
  const program = programOf(words)
    .toLowerCase()
    .replace(/\.exe$/, '');
  const args = valuesOf(words.slice(1));
  const after = (option: RegExp): string[] => {
    const index = args.findIndex((arg) => option.test(arg));
    return index < 0 ? [] : args.slice(index + 1);
  };
  // The commands of cmd are aliases in PowerShell, but for their switches.
  if (program === 'cmd')
    return [
      {
        source: after(/^\/[ck]$/i)
          .join(' ')
          .replace(/ \/\w\b(?!\/)/g, ''),
        dialect: 'powershell',
      },
    ];
  if (program === 'pwsh' || program === 'powershell') {
    const [encoded] = after(/^-e(c|nc\w*)?$/i);
    const source = encoded ? Buffer.from(encoded, 'base64').toString('utf16le') : after(/^-c(o\w*)?$/i).join(' ');
    return [{ source: /^-?$/.test(source) ? (knownInput(command) ?? '') : source, dialect: 'powershell' }];
  }
  const posix = command.powerShellTexts ? scriptsRunBy(command, knownInput(command)) : [];
  return posix.map(({ source }) => ({ source, dialect: 'posix' }));
}
