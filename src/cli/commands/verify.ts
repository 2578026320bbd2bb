import { sep } from 'node:path';
import { idFromOutside } from '../../model/packages.ts';
import type { Places } from '../../model/places.ts';
import { isAllActive, type Problem, type Verification } from '../../model/verification.ts';
import { masker } from '../../report/mask.ts';
import { verifyFields, verifyView } from '../../report/verify.ts';
import { type ProjectOutput, ejectedProjects } from '../../sync/eject/afterwards.ts';
import { hookObstacles } from '../../sync/trust/obstacles.ts';
import { verifyOutput, joinVerifications } from '../../verify/verify.ts';
import { EXIT, progress } from '../console.ts';
import { type Command, FLAGS } from '../flags.ts';
import { requestOf } from '../request.ts';
import { planRun, type RunPlan } from '../run.ts';
import { withoutEjected, answerWith } from '../show.ts';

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
    ['$0 verify', 'Offline; runs none of your hooks and starts no server'],
    ['$0 verify --start-servers', 'Also see that each MCP server answers'],
  ],
  async run(flags) {
    const request = requestOf(flags);
    const { ejected, rest } = withoutEjected(request);
    const planned = rest.scopes.length > 0 ? planRun(rest) : undefined;
    const left = ejectedProjects(ejected, request.places);
    const projects = [...(planned ? plannedProjects(planned) : []), ...left];
    progress('Asking Codex');
    const answers = [];
    for (const { folder, plan, converted, places } of projects) {
      const input = { plan, converted, places, hookObstacles: hookObstacles(places) };
      if (answers.length === 0 || plan.items.length + plan.changes.length > 0)
        answers.push({ folder, answer: await verifyOutput({ ...input, startsServers: flags.startServers ?? false }) });
    }
    const leftItems = left.flatMap(({ folder, plan }) =>
      plan.items.map((item) => ({ ...item, id: idFromOutside(folder, item.id) })),
    );
    const answer = joinVerifications(answers, { items: [...(planned?.plan.items ?? []), ...leftItems] });
    const shown = forDisplay(answer, request.places, planned?.plan.secrets ?? []);
    answerWith(flags, verifyFields(shown), (screen) => verifyView(screen, shown));
    return isAllActive(answer) ? EXIT.done : EXIT.needsAttention;
  },
};

/** Codex is asked in each project's folder, about the units there. */
function plannedProjects({ projects, units }: RunPlan): ProjectOutput[] {
  return projects.map(({ folder, request: { places, scopes } }) => {
    const own = units.filter((unit) => unit.folder === folder);
    const plan = {
      scopes,
      items: own.flatMap(({ items }) => items),
      changes: own.flatMap(({ changes }) => changes),
      reports: own.flatMap(({ reports = [] }) => reports),
    };
    return { folder, places, plan, converted: own.flatMap(({ converted }) => converted ?? []) };
  });
}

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
