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

const MAX_DEPTH = 4;
/** The aliases that are no POSIX command, or, as `type` with a file, no usual one. */
const ONLY_AN_ALIAS = /^((gc|gci|sls|sc|ac|ri|del|erase|rd|cpi|copy|mi|move|ren|rni|ni) |type \S*[./\\])/i;
const POWERSHELL_SYNTAX = /^\s*(\$\w+ += |foreach *\(|\[(System\.)?IO\.File\]::|\(Get-\w+ )/i;

/**
 * The commands of a script in the account's usual shell. The model can choose another, so a script that plainly is
 * the other kind is read as that too.
 */
export function parseCommandLine(
  source: string,
  known: Record<string, string>,
  usual: Dialect,
  depth: number = 0,
): ShellScript {
  const script = inEitherDialect(source, known, usual);
  const commands = script.commands.flatMap((command) => {
    const inner = innerScripts(command).map((one) =>
      depth < MAX_DEPTH
        ? parseCommandLine(one.source, { ...known, PWD: '.' }, one.dialect, depth + 1)
        : { commands: [], isValid: false },
    );
    script.isValid &&= inner.every(({ isValid }) => isValid);
    const started = inner.flatMap((one) => one.commands);
    for (const one of started) Object.assign(one, { folder: pathFrom(command.folder, one.folder), isIndirect: true });
    return [command, ...started];
  });
  return { ...script, commands };
}

function inEitherDialect(source: string, known: Record<string, string>, usual: Dialect): ShellScript {
  const posix = parseShell(source, known);
  const isPlainlyPowerShell = POWERSHELL_SYNTAX.test(source) || posix.commands.some(isCmdlet);
  if (usual === 'posix' && !isPlainlyPowerShell) return posix;
  const script = parsePowerShell(source, known);
  const isPosixOnly = !script.isValid || /(^|[;\n]) *(do|then) /.test(source);
  if (isPosixOnly && posix.isValid && !isPlainlyPowerShell) return posix;
  if (usual === 'powershell' && !isPosixOnly) return script;
  // Either shell may run it, so nothing that only one of them would do may be missed.
  const texts = new Set(script.commands.flatMap(({ powerShellTexts }) => powerShellTexts));
  const isMissed = ({ words }: ShellCommand): boolean =>
    /^[\w./-]+$/.test(words[0]?.text ?? '') && !texts.has(words.map(({ text }) => text).join(' '));
  const missed = posix.isValid ? posix.commands.filter((command) => isMissed(command) && !isCmdlet(command)) : [];
  return { ...script, commands: [...script.commands, ...missed] };
}

function isCmdlet({ words }: ShellCommand): boolean {
  const name = words[0]?.text ?? '';
  return (
    (name.includes('-') && cmdletName(name) !== undefined) ||
    ONLY_AN_ALIAS.test(words.map(({ text }) => text).join(' '))
  );
}

/** The scripts for another shell that a command starts. `parseShell` has followed those from one POSIX shell to the next. */
function innerScripts(command: ShellCommand): { source: string; dialect: Dialect }[] {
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
