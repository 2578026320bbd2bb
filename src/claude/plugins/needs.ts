// Whether a plugin uses a file that stays out of its copy. The gate has decided what stays out: this only decides
// whether the rest is of any use without it.
import { join, basename, posix } from 'node:path';
import { relativePath, isWithin } from '../../base/paths.ts';
import { realDisk } from '../../base/source-disk.ts';
import { CLAUDE_MANIFEST } from '../../model/bundle.ts';
import type { KeptOut } from '../../model/kept-out.ts';
import type { ScopeSetup, TreeFile } from '../../model/setup.ts';
import { type Reading, displayPath } from '../source/reading.ts';
import type { Packed } from './pack.ts';
import { copyPlace, isLog, LISTING_FILE, loadedApart } from './stored-copy.ts';

const CODE_FILE = /\.(?:sh|bash|zsh|py|[cm]?[jt]sx?|rb|pl|php|ps1|lua|cmd)$/;
const DEFINITION = /^(?:\.mcp\.json|\.claude-plugin\/.*|hooks\/hooks\.json)$|(?:^|\/)(?:SKILL|README)\.md$/;

/** Of what stays out, all that the plugin may use. An ignored folder can be huge, so something must point to it. */
export function personalFiles(reading: Reading, packed: Packed): TreeFile[] {
  let text: string | undefined;
  const isUsed = ({ path }: KeptOut): boolean => {
    if (realDisk.find(join(packed.folder, path))?.type !== 'folder' || isPartPath(`${path}/`)) return true;
    if (basename(path) === 'node_modules') {
      const manifest = packed.files.find((file) => file.path === path.replace(/node_modules$/, 'package.json'));
      return !manifest || Buffer.from(manifest.bytes).includes('"dependencies"');
    }
    text ??= workingText(loadedApart(reading, packed.folder, packed.files), packed.files);
    return isNamedIn(text, path);
  };
  return packed.keptOut
    .filter((one) => !(one.reason === 'ignored' && isLog(one.path)) && isUsed(one))
    .flatMap(packed.read);
}

/** Without its manifest it is another plugin, without a hook it lacks a guard, and without a script that hook blocks. */
export function neededByHooks(reading: Reading, { folder, files, keptOut }: Packed, personal: TreeFile[]): KeptOut[] {
  const lacking = personal.filter(({ path }) => !files.some((file) => file.path === path));
  if (lacking.length === 0) return [];
  const { hooks } = loadedApart(reading, folder, [...files, ...lacking]);
  const top = displayPath(copyPlace(reading, 'local', basename(folder), folder));
  const used = hooks.flatMap(({ source, scripts }) => [source, ...scripts]).map(({ path }) => relativePath(top, path));
  const vital = lacking.filter(({ path }) => [CLAUDE_MANIFEST, LISTING_FILE, ...used].includes(path));
  return keptOut.filter((one) => vital.some(({ path }) => isWithin(path, one.path)));
}

/** Claude or a person reads it, and the plugin's own programs have no cause to. */
export function isDefinition(path: string): boolean {
  return DEFINITION.test(path);
}

/** Claude looks there for a plugin's parts. */
export function isPartPath(path: string): boolean {
  return /^(?:commands|agents|skills)\//.test(path) || (isDefinition(path) && path.endsWith('.json'));
}

/** What the plugin runs, and what it tells the model, as one text. */
export function workingText({ hooks, servers, skills, agents }: ScopeSetup, files: TreeFile[]): string {
  const code = files.filter(({ path, isExecutable }) => isExecutable || CODE_FILE.test(path));
  return [
    JSON.stringify([hooks.map(({ handler }) => handler), servers.map(({ transport, rest }) => [transport, rest])]),
    ...skills.map(({ body }) => body),
    ...agents.map(({ prompt }) => prompt),
    ...code.map(({ bytes }) => Buffer.from(bytes).toString()),
  ].join('\n');
}

/** By its name, or as a module is imported. */
export function isNamedIn(text: string, path: string): boolean {
  const { base, name } = posix.parse(path);
  const asModule = /\.(?:[cm]?[jt]s|json|py)$/.test(base)
    ? String.raw`|/${escaped(name)}["']|(?:import|from) [\w.]*\b${escaped(name)}\b`
    : '';
  return new RegExp(String.raw`(?<![\w.-])${escaped(base)}(?![\w-]|\.\w)${asModule}`).test(text);
}

/** From the plugin's own folder, which leaves no doubt that this very file is meant, and not one of the project's. */
export function isReachedIn(text: string, { path, credentials }: KeptOut): boolean {
  const fromRoot = String.raw`CLAUDE_PLUGIN_ROOT\}?[\\"']*/${escaped(path)}`;
  const fromScript = String.raw`(?:dirname|__file__|SCRIPT_DIR|PLUGIN_ROOT).{0,60}[/"']${escaped(posix.basename(path))}`;
  return !isLog(path) && new RegExp(String.raw`(?:${credentials ? fromScript : fromRoot})(?![\w.-])`).test(text);
}

function escaped(text: string): string {
  return text.replace(/[^\w/]/g, '\\$&');
}
