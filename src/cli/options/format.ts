import { findNodeAtLocation, parseTree, printParseErrorCode, type ParseError } from 'jsonc-parser';
import * as z from 'zod/mini';
import { unique } from '../../model/collections.ts';
import { UserError } from '../../model/errors.ts';
import { isReportPath } from '../../plan/locations.ts';
import { hasMergeMarkers, mergeSides } from '../../plan/merge-markers.ts';

const OPTIONS_VERSION = 1;

export const REPORT_PATH_RULE = 'must be a `.md` file inside the project that neither tool reads as instructions';

const names = (pattern: RegExp, error: string): z.ZodMiniOptional<z.ZodMiniType<string[]>> =>
  z.optional(z.array(z.string(error).check(z.regex(pattern, error)), error));

const schema = z.strictObject(
  {
    version: z.optional(z.literal(OPTIONS_VERSION, `must be ${OPTIONS_VERSION}; a higher one needs a newer cc2codex`)),
    exclude: names(/./, 'must be a list of id patterns'),
    plugins: names(/^(?!\.\.?$)[^/\\]+$/, 'must be a list of folder names in .codex/cc2codex/plugins'),
    report: z.optional(z.string(REPORT_PATH_RULE).check(z.refine(isReportPath, REPORT_PATH_RULE))),
    injectInstructions: z.optional(z.boolean('must be true or false')),
  },
  'must be an object',
);

/** What `apply` remembers for one scope. A personal scope has only `exclude`. */
export type Options = Omit<z.infer<typeof schema>, 'version'>;

/** Where a merge left its markers, the options of both branches hold. */
export function parseOptions(path: string, content: string): Options {
  if (!hasMergeMarkers(content)) return parseSide(path, content);
  const [ours, theirs] = mergeSides(content).map((side) => parseSide(path, side));
  const both = (list: 'exclude' | 'plugins'): string[] => unique([...(ours?.[list] ?? []), ...(theirs?.[list] ?? [])]);
  return { ...theirs, ...ours, exclude: both('exclude'), plugins: both('plugins') };
}

function parseSide(path: string, content: string): Options {
  const text = content.replace(/^\uFEFF/, '');
  const refuse = (offset: number, cause: string): never => {
    const line = text.slice(0, offset).split('\n').length;
    throw new UserError(`${path}:${line}: ${cause}`, 'Mend the options file, or delete it to forget the options.');
  };
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { disallowComments: true });
  if (errors[0]) refuse(errors[0].offset, `not valid JSON (${printParseErrorCode(errors[0].error)})`);
  const result = schema.safeParse(JSON.parse(text));
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const isUnknown = issue?.code === 'unrecognized_keys';
  const key = isUnknown ? issue.keys[0] : issue?.path[0]?.toString();
  const offset = (tree && key && findNodeAtLocation(tree, [key])?.offset) || 0;
  return refuse(offset, `${key ? `"${key}"` : 'the file'} ${isUnknown ? 'is not an option' : issue?.message}`);
}

/** Undefined when there is nothing to remember. */
export function formatOptions({ exclude, plugins, report, injectInstructions }: Options): string | undefined {
  const sorted = (list: string[] = []): string[] | undefined => (list.length > 0 ? unique(list).sort() : undefined);
  const fields = { exclude: sorted(exclude), plugins: sorted(plugins), report, injectInstructions };
  if (Object.values(fields).every((value) => value === undefined)) return undefined;
  return `${JSON.stringify({ version: OPTIONS_VERSION, ...fields }, null, 2)}\n`;
}
