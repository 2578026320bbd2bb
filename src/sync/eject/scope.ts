// The steps that hand one scope's output over.
import { dirname, join, posix } from 'node:path';
import { textAt, realPathOf } from '../../base/disk.ts';
import { mapTexts } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import { repositoryOf } from '../../base/repository.ts';
import { editToml } from '../../codex/toml-edit.ts';
import type { ScopeOutput } from '../../model/converted.ts';
import { ejectedRecordOf, type EjectedRecord, type EjectStep } from '../../model/ejection.ts';
import type { Layout, OutputPath } from '../../model/layout.ts';
import { roleOf, type KeyOutput, type Output, type Role, type TomlValue } from '../../model/output.ts';
import { absolutePathOf, type Places } from '../../model/places.ts';
import { pluginFolderName } from '../../model/table/parts.ts';
import type { Table } from '../../model/table/table.ts';
import { TOOL_FILES } from '../../model/tool-configs.ts';
import { withBlockReleased, withoutMark } from './markers.ts';
import { isClaudeFile, withAbsolutePathsMoved, withPathsMoved, type Folders, type Move } from './moves.ts';
import { README } from './readme.ts';
import { recordText } from './record.ts';
import { ejectedTable, instructionFiles } from './table.ts';

/** One scope that is to be ejected. */
export interface Leaving extends ScopeOutput {
  places: Places;
  layout: Layout;
  folders: Folders;
  report: OutputPath;
  shape: Pick<EjectedRecord, 'packages' | 'isPrivate'>;
}

/** Codex's own rules file goes, since it would overrule an edit of the table. */
const REMOVED: Role[] = ['rules'];
const UNMARKED: Role[] = ['skill', 'skillFile', 'agent'];

/** Where the scope's skills already have their files. */
export function skillMoves({ setup, items, places }: Leaving): Move[] {
  return setup.skills.flatMap(({ id, folder, plugin }) => {
    const file = items.find((item) => item.id === id)?.targets.find((path) => posix.basename(path) === 'SKILL.md');
    if (!folder || !file || plugin !== undefined) return [];
    return { from: absolutePathOf(folder.path, places), to: dirname(absolutePathOf(file, places)) };
  });
}

/** The plugins that run from where Claude keeps them. One that lies elsewhere in the repository stays there. */
export function pluginMoves({ setup, items, places, layout }: Leaving): Move[] {
  return setup.plugins.flatMap(({ id, name, folder, files }) => {
    const from = absolutePathOf(folder, places);
    const isInRepository =
      setup.scope !== 'user' && places.project && isWithin(from, places.project.gitRoot ?? places.project.root);
    const isUnused = items.find((item) => item.id === id)?.outcome === 'skipped';
    if (files || isUnused || folder.startsWith(`${layout.plugins}/`) || (isInRepository && !isClaudeFile(folder)))
      return [];
    return { from, to: absolutePathOf(`${layout.plugins}/${pluginFolderName(name)}`, places) };
  });
}

/** All that the scope runs, as one text. */
export function commandsOf({ table: { hooks, servers }, outputs }: Leaving): string {
  const values = outputs.flatMap((output) => (output.type === 'key' ? [output.value] : []));
  return textsIn([hooks, servers, values]).join('\n');
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

function storedTable({ layout, places }: Leaving): Table | undefined {
  const text = textAt(absolutePathOf(layout.table, places));
  return text === undefined ? undefined : (JSON.parse(text) as Table);
}

function instructionsOf(leaving: Leaving): ReturnType<typeof instructionFiles> {
  const { setup, layout } = leaving;
  const folder = `${setup.scope === 'local' ? layout.own : posix.dirname(layout.hooks)}/instructions`;
  return instructionFiles(storedTable(leaving) ?? {}, setup.instructions, folder);
}

export function instructionSteps(leaving: Leaving): EjectStep[] {
  return [...instructionsOf(leaving).values()].map(({ path, text }) => ({
    action: 'write',
    path: absolutePathOf(path, leaving.places),
    text,
  }));
}

export function scopeSteps(leaving: Leaving, moves: Move[]): EjectStep[] {
  const { outputs, places, layout, folders } = leaving;
  const at = (path: OutputPath): string => absolutePathOf(path, places);
  const write = (path: OutputPath, text: string): EjectStep => ({ action: 'write', path: at(path), text });
  const edit = (path: OutputPath, change: (text: string) => string): EjectStep[] => {
    const text = textAt(at(path));
    if (text === undefined) return [];
    const changed = change(text);
    if (changed === text) return [];
    return [changed === '' ? { action: 'remove', path: at(path) } : write(path, changed)];
  };
  const repoint = (text: string): string => withPathsMoved(text, folders, moves);

  const table = storedTable(leaving);
  const newPaths = new Map([...instructionsOf(leaving)].map(([file, { path }]) => [file, path]));
  // In prose only a plugin's folder changes, which the conversion put there.
  const pluginsMoved = pluginMoves(leaving);
  const handOver = (output: Output): EjectStep[] => {
    if (output.type === 'block') return edit(output.path, (text) => withBlockReleased(text, newPaths));
    if (REMOVED.includes(roleOf(output))) return [{ action: 'remove', path: at(output.path) }];
    const isText = output.type === 'file' && typeof output.content === 'string' && UNMARKED.includes(output.role);
    return isText ? edit(output.path, (text) => withAbsolutePathsMoved(withoutMark(text), pluginsMoved)) : [];
  };
  return [
    ...instructionSteps(leaving),
    ...(table ? [write(layout.table, `${JSON.stringify(ejectedTable(table, newPaths, repoint), null, 2)}\n`)] : []),
    ...(table ? [write(`${layout.own}/README.md`, README)] : []),
    ...outputs.flatMap(handOver),
    ...(layout.isShared ? TOOL_FILES.lists : []).flatMap((path) =>
      edit(path, (text) => withBlockReleased(text, newPaths)),
    ),
    ...(layout.isShared ? TOOL_FILES.configs : []).flatMap((path) => edit(path, withoutMark)),
    ...edit(layout.config, (text) => withKeysMoved(text, outputs, repoint)),
    ...fallbackSteps(leaving),
    write(ejectedRecordOf(layout), recordText(leaving, leaving.shape, layout, textAt(at(layout.lock)) ?? '')),
    ...[leaving.report, layout.options, layout.lock].map((path): EjectStep => ({
      action: 'remove',
      path: at(path),
    })),
  ];
}

function withKeysMoved(config: string, outputs: Output[], repoint: (text: string) => string): string {
  const moved = outputs
    .filter((output): output is KeyOutput => output.type === 'key')
    .map(({ key, value }) => ({ key, before: value, value: mapTexts(value, repoint) as TomlValue }))
    .filter(({ before, value }) => JSON.stringify(before) !== JSON.stringify(value));
  return moved.length === 0 ? config : editToml(config, { set: moved });
}

/** Where Codex is set to read `CLAUDE.md` itself, it needs an `AGENTS.md` from now on. */
function fallbackSteps({ items, places: { project } }: Leaving): EjectStep[] {
  if (!project || !items.some(({ targets }) => targets.includes('CLAUDE.md'))) return [];
  const [from, path] = [join(project.root, 'CLAUDE.md'), join(project.root, 'AGENTS.md')];
  const committed = repositoryOf(project).hiddenVersion(realPathOf(from));
  return [
    committed ? { action: 'write', path, text: Buffer.from(committed).toString() } : { action: 'copy', path, from },
  ];
}
