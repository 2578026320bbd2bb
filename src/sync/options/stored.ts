import { causeOf, UserError } from '../../base/errors.ts';
import { realDisk } from '../../base/source-disk.ts';
import { layoutOf, type Layout, type OutputPath } from '../../model/layout.ts';
import type { Options } from '../../model/options.ts';
import type { FileOutput } from '../../model/output.ts';
import { absolutePathOf, type Places } from '../../model/places.ts';
import type { Scope } from '../../model/scope.ts';
import { hasMergeMarkers } from '../plan/merge-markers.ts';
import { formatOptions, parseOptions } from './format.ts';

const MAX_BYTES = 1 << 20;

export interface StoredOptions {
  path: OutputPath;
  text?: string;
  options: Options;
}

/** Each scope has its own file, so a cloned project's options cannot switch off a person's guards. */
export function readOptions(
  scope: Scope,
  places: Places,
  { options: path }: Layout = layoutOf(scope, places.project?.root),
): StoredOptions {
  const text = readText(path, places);
  return { path, text, options: text === undefined ? {} : parseOptions(path, text, scope) };
}

/** The file keeps a person's formatting for as long as the options stay the same. */
export function optionsOutputs({ path, text, options: stored }: StoredOptions, options: Options): FileOutput[] {
  const wanted = formatOptions(options);
  const content = wanted === formatOptions(stored) && !hasMergeMarkers(text ?? '') ? text : wanted;
  return content === undefined ? [] : [{ type: 'file', role: 'options', path, content }];
}

function readText(path: OutputPath, places: Places): string | undefined {
  const refuse = (cause: string): never => {
    throw new UserError(`${path} cannot be read: ${cause}.`, 'Make it a readable JSON file, or delete it.');
  };
  const found = realDisk.find(absolutePathOf(path, places));
  if (!found) return undefined;
  if (found.type !== 'file') refuse(found.cause ?? 'it is a folder');
  let content;
  try {
    content = realDisk.read(found, MAX_BYTES);
  } catch (error) {
    refuse(causeOf(error));
  }
  return content ? Buffer.from(content.bytes).toString() : refuse('it is larger than 1 MiB');
}
