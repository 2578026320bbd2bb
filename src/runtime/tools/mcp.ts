import { codexSpelling } from '../../claude/rules/permissions/rule.ts';
import { spelling, type TableServer } from '../../model/table/parts.ts';
import type { Table } from '../../model/table/table.ts';
import type { Invocation } from '../open/invocation.ts';
import { finishedCall } from '../transcript/codex.ts';

/** How the name of the called tool starts, if it is this server's. Codex adds a hash where two are spelled alike. */
function prefixIn(called: string, { codexName }: TableServer): string {
  return new RegExp(`^mcp__${spelling(codexName)}(_[\\da-f]{12})?__`).exec(called)?.[0] ?? '';
}

/** The converted server whose tool is being called. Of two tables that list it, the stronger one's entry. */
export function mcpServerOf({ payload, all }: Invocation): TableServer | undefined {
  const servers = all.flatMap((table) => table.servers ?? []);
  const matched = (server: TableServer): number => prefixIn(payload.tool_name ?? '', server).length;
  return servers
    .filter(matched)
    .sort((a, b) => matched(a) - matched(b))
    .at(-1);
}

/**
 * Claude's name for the MCP tool that is being called. Codex has turned its hyphens into `_`. The tables know the
 * server's spelling; the tool's is in the transcript afterwards, and until then is taken from whatever names it.
 */
export function mcpToolName(invocation: Invocation): string {
  const called = invocation.payload.tool_name ?? '';
  const server = mcpServerOf(invocation);
  const nameOf = (owner: string, tool: string): string => `mcp__${owner}__${tool}`.replace(/[^\w-]/g, '_');
  const finished = finishedCall(invocation.payload);
  if (typeof finished?.server === 'string' && typeof finished.tool === 'string')
    return nameOf(server?.name ?? finished.server, finished.tool);

  const name = server ? nameOf(server.name, called.slice(prefixIn(called, server).length)) : called;
  const mentions = invocation.all.flatMap(mcpNamesIn);
  const whole = mentions.find((mention) => codexSpelling(mention) === codexSpelling(name));
  if (whole !== undefined) return whole;

  const isAboutAnother = (mention: string): boolean =>
    /^mcp__[\w-]+__/.test(mention) && codexSpelling(mention).split('__')[1] !== codexSpelling(name).split('__')[1];
  const hyphenated = mentions
    .filter((mention) => !isAboutAnother(mention))
    .flatMap((mention) => mention.split('__'))
    .filter((part) => /\w-|-\w/.test(part));
  const kept = server ? name.length - called.length + prefixIn(called, server).length : 'mcp__'.length;
  return (
    name.slice(0, kept) + hyphenated.reduce((rest, part) => rest.replace(codexSpelling(part), part), name.slice(kept))
  );
}

function mcpNamesIn({ hooks = [], permissions = [] }: Table): string[] {
  const texts = [
    ...hooks.flatMap(({ matcher, handler, toolNames = [] }) => [matcher, handler.if, ...toolNames]),
    ...permissions.map(({ rule }) => rule),
  ];
  return texts.flatMap((text) => (text?.includes('__') ? (text.match(/[\w-]+/g) ?? []) : []));
}
