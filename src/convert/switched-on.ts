import { hookLabel } from '../claude/rules/hooks/names.ts';
import { inlineShellCommands } from '../claude/rules/template.ts';
import type { ConvertedScope } from '../model/converted.ts';
import { isConverted } from '../model/outcome.ts';
import type { SwitchedOn, Trust } from '../model/plan.ts';
import type { McpServer } from '../model/setup.ts';

/** Every command and server that the trust granted in this run lets Codex start. */
export function switchedOn(trust: Trust, converted: ConvertedScope[]): SwitchedOn[] {
  return converted.flatMap(({ setup, items }) => {
    const { scope } = setup;
    // User and local scope share their hook entries.
    const hasEntries = trust.granted.hooks.some((granted) => (granted === 'project') === (scope === 'project'));
    const isNewlyTrusted = scope === 'project' && trust.granted.project;
    if (!hasEntries && !isNewlyTrusted) return [];
    const running = [
      ...setup.hooks.map(({ id, handler }) => ({ id, what: hookLabel(handler) })),
      ...setup.skills.flatMap(({ id, body }) => inlineShellCommands(body).map((what) => ({ id, what }))),
      ...(isNewlyTrusted ? setup.servers.map(({ id, transport }) => ({ id, what: describeServer(transport) })) : []),
    ];
    const active = new Set(items.filter(({ outcome }) => isConverted(outcome)).map(({ id }) => id));
    return running.filter(({ id }) => active.has(id)).map((one) => ({ scope, ...one }));
  });
}

function describeServer(transport: McpServer['transport']): string {
  return transport.type === 'stdio' ? [transport.command, ...transport.args].join(' ') : transport.url;
}
