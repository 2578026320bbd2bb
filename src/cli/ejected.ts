import type { Scope } from '../model/layout.ts';
import { jsonDocument } from '../report/json.ts';
import { ejectedAmong, unfollowedSettings } from '../sync/ejected.ts';
import { EXIT, print, warn } from './console.ts';
import type { Request } from './request.ts';
import { wantsJson } from './show.ts';

/** Splits the requested scopes into those that were ejected and a request for the others. */
export function withoutEjected(request: Request): { ejected: Scope[]; rest: Request } {
  const ejected = ejectedAmong(request.scopes, request.places);
  return { ejected, rest: { ...request, scopes: request.scopes.filter((scope) => !ejected.includes(scope)) } };
}

/** Says which scopes were ejected, and runs the command on the others. */
export function unlessEjected(request: Request, run: (rest: Request) => number): number {
  const { ejected, rest } = withoutEjected(request);
  if (ejected.length === 0) return run(request);
  const sentence = `This setup was ejected (scope: ${ejected.join(', ')}). Its Codex files are yours, and cc2codex leaves them alone.`;
  const remarks = [sentence, ...unfollowedSettings(ejected, request.places)];
  if (!wantsJson(request.flags)) print(`${remarks.join('\n')}\n`);
  else if (rest.scopes.length > 0) for (const remark of remarks) warn(remark);
  else print(jsonDocument({ ejected, remarks, items: [], changes: [], stale: [], written: false }));
  return rest.scopes.length > 0 ? run(rest) : EXIT.done;
}
