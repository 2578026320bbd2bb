import { sep } from 'node:path';
import type { Places } from '../../model/places.ts';
import { isAllActive, type Problem, type Verification } from '../../model/verification.ts';
import { jsonDocument } from '../../report/json.ts';
import { document } from '../../report/markdown-text.ts';
import { masker } from '../../report/mask.ts';
import { verifyFields, verifyView } from '../../report/verify.ts';
import type { Command } from '../command.ts';
import { EXIT, print, progress, screenFor } from '../console.ts';
import { FLAGS } from '../flags.ts';
import { makePlan } from '../pipeline.ts';
import { destinationOf, requestOf } from '../request.ts';
import { verifyOutput } from '../verify/index.ts';

const { scope, verbose } = FLAGS;

export const verify: Command<{ startServers?: boolean }> = {
  usage: 'verify',
  summary: 'Ask the installed Codex whether each item is active',
  options: {
    scope,
    verbose,
    'start-servers': { type: 'boolean', describe: 'Also start the converted MCP servers, which may use the network' },
  },
  examples: [
    ['$0 verify', 'Offline; runs no hook and starts no server'],
    ['$0 verify --start-servers', 'Also see that each MCP server answers'],
  ],
  async run(flags) {
    const request = requestOf(flags);
    const planned = makePlan(request, destinationOf(request));
    progress('Asking Codex');
    const answer = await verifyOutput(request.places, planned, flags.startServers ?? false);
    const shown = forDisplay(answer, request.places, planned.plan.secrets);
    print(flags.json ? jsonDocument(verifyFields(shown)) : document(verifyView(screenFor(flags.verbose), shown)));
    return isAllActive(answer) ? EXIT.done : EXIT.needsAttention;
  },
};

/** Codex's messages hold absolute paths, and may quote a secret. */
function forDisplay(verification: Verification, { project, home }: Places, secrets: string[]): Verification {
  const mask = masker(secrets);
  const shown = new Map<string, Problem>();
  const show = (problem: Problem): Problem => {
    const inProject = project ? problem.message.replaceAll(project.root + sep, '') : problem.message;
    const one = shown.get(inProject) ?? { ...problem, message: mask(inProject.replaceAll(home + sep, '~/')) };
    shown.set(inProject, one);
    return one;
  };
  return {
    ...verification,
    problems: verification.problems.map(show),
    items: verification.items.map((item) => ({
      ...item,
      checks: item.checks.map(({ name, problem }) => ({ name, problem: problem && show(problem) })),
    })),
  };
}
