// Codex sends a model's name as it is, so a wrong one in `--model` shows only when an agent fails.
import * as z from 'zod/mini';
import { parseToml } from '../codex/toml.ts';
import type { AppServer } from './codex-process.ts';
import { unique } from '../base/collections.ts';
import type { Options } from '../model/options.ts';
import type { FileOutput } from '../model/output.ts';
import type { Check, Problem } from '../model/verification.ts';
import { problem } from './problems.ts';

const ModelList = z.object({ data: z.array(z.object({ model: z.string() })), nextCursor: z.nullish(z.string()) });

export const OTHER_PROVIDER =
  "The names given with `--model` were not checked, because Codex does not list another provider's models.";

export async function listModels(server: AppServer, cursor?: string): Promise<string[]> {
  const { data, nextCursor } = ModelList.parse(await server.request('model/list', { includeHidden: true, cursor }));
  return [...data.map(({ model }) => model), ...(nextCursor ? await listModels(server, nextCursor) : [])];
}

export function mappedNames(scopes: { options: Options }[]): string[] {
  return unique(scopes.flatMap(({ options }) => Object.values(options.models ?? {})));
}

/** Without a list, no name is known to be wrong. */
export function unknownModel(name: string, listed: string[] | undefined): Problem | undefined {
  if (!listed || listed.includes(name)) return undefined;
  return problem('model-unknown', `This Codex has no model named ${name}.`);
}

export function modelChecks(role: FileOutput, listed: string[] | undefined): Check[] {
  const { model } = parseToml(role.content.toString());
  return typeof model === 'string' ? [{ name: 'loaded', problem: unknownModel(model, listed) }] : [];
}
