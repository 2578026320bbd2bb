import { resolve } from 'node:path';
import {
  filesOf,
  isReadOnly,
  layersOf,
  parseShell,
  programOf,
  type ShellCommand,
  type ShellWord,
} from '../shell/index.ts';
import { matchesCommandText, asWritten } from './commands.ts';
import { isAtOrWithin } from './paths.ts';
import { parseRule } from './rule.ts';

interface InlineContext {
  /** The command's `allowed-tools`, and the allow rules of the settings. */
  allowed: string[];
  cwd: string;
  home: string;
  /** Files outside it need a rule. */
  projectDir: string;
}

/** The wrappers that an allow rule sees through: they change how a command runs, and never what it may do. */
const NEUTRAL_WRAPPERS = new Set(['timeout', 'time', 'nice', 'nohup', 'stdbuf', 'command']);
/** What Claude lets a bare `xargs` start unasked. */
const XARGS_TARGETS = new Set(['echo', 'wc', 'grep', 'head', 'tail']);

/**
 * The first part of a command's inline shell that Claude would not run unasked, or undefined when it would run it all.
 * A part must only look at the project, or be covered by an allow rule. Deny and ask rules are a separate check.
 */
export function unapprovedPart(source: string, context: InlineContext): string | undefined {
  const rules = context.allowed.flatMap((text) => parseRule(text) ?? []).filter(({ tool }) => tool === 'Bash');
  const specifiers = rules.flatMap(({ specifier }) => specifier ?? []);
  if (specifiers.length < rules.length || specifiers.includes(source.trim())) return undefined;
  const script = parseShell(source, { HOME: context.home, PWD: context.cwd });
  if (!script.isValid) return source;
  const refused = script.commands.find((command) => !command.isIndirect && !isApproved(command, specifiers, context));
  return refused && (asWritten([...refused.assignments, ...refused.words]) || source);
}

function isApproved(command: ShellCommand, specifiers: string[], { cwd, projectDir }: InlineContext): boolean {
  const { assignments, words } = command;
  const files = filesOf(command);
  if (command.outputFiles.some(({ value }) => value !== '/dev/null')) return false;
  const isAllowed = (text: string): boolean => specifiers.some((specifier) => matchesCommandText(specifier, text));
  if (assignments.length > 0) return isAllowed(asWritten([...assignments, ...words]));

  const layers = layersOf(words);
  const inner = layers.find((layer) => !NEUTRAL_WRAPPERS.has(layer[0]?.value ?? '')) ?? words;
  if (
    [words, inner].some((layer) => isAllowed(asWritten(layer)) || isAllowed(layer.map(({ value }) => value).join(' ')))
  )
    return true;
  const staysInProject = files.every(({ path, isPattern }) => {
    const absolute = resolve(cwd, command.folder, path);
    const isInside = isAtOrWithin(projectDir, absolute);
    return isInside && !(isPattern && path.includes('{'));
  });
  const isEcho = programOf(inner) === 'echo';
  const isKnown =
    words.every((word) => !word.isDynamic || (isEcho && isLabelledOutput(word))) &&
    !command.inputFiles.some(({ isDynamic }) => isDynamic);
  const isFedByXargs = inner[0]?.value === 'xargs' && XARGS_TARGETS.has(inner[1]?.value ?? '');
  const leavesForHome = programOf(inner) === 'cd' && files.length === 0;
  return isKnown && staysInProject && !leavesForHome && (words.length === 0 || isFedByXargs || isReadOnly(inner));
}

/** `"Branch: $(git branch)"` or a sum of numbers, with no unknown variable. The inner command is judged by itself. */
function isLabelledOutput({ text, value }: ShellWord): boolean {
  if (/^\$\(\([\d +*/%-]+\)\)$/.test(text)) return true;
  return /^"(?!\$\([^()]*\)"$)[^]*"$/.test(text) && !/\$(?!\([^(])/.test(value);
}
