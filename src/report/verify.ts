import { groupBy, sortedBy } from '../model/collections.ts';
import {
  CHECKS,
  isAllActive,
  type Problem,
  problemsOf,
  type Verification,
  type VerifiedItem,
} from '../model/verification.ts';
import { firstFew, fitted, paint, type Screen, section, wrapped } from './terminal/screen.ts';
import { counted } from './text.ts';

const ROWS = 30;
const PROBLEMS = 10;
const SCOPE_WIDTH = 'project'.length;

interface Finding {
  problem: Problem;
  /** How many items it keeps from working. */
  count: number;
}

/** `items[].checks` has `true` or `false` for each check that applies. */
export function verifyFields(verification: Verification): object {
  const { codexVersion, items, unconverted } = verification;
  return {
    codex: { version: codexVersion },
    active: isAllActive(verification),
    problems: findingsOf(verification).map(({ problem }) => problem),
    items: sorted(items).map((item) => ({
      ...item,
      active: problemsOf(item).length === 0,
      checks: Object.fromEntries(item.checks.map(({ name, problem }) => [name, problem === undefined])),
      problems: [...new Set(problemsOf(item))],
    })),
    unconverted,
  };
}

export function verifyView(screen: Screen, verification: Verification): string[][] {
  const { codexVersion, items, unconverted } = verification;
  const inactive = items.filter((item) => problemsOf(item).length > 0).length;
  const headline = `Codex ${codexVersion}: ${items.length - inactive} of ${counted(items.length, 'converted item')} active`;
  const findings = firstFew(screen, findingsOf(verification), PROBLEMS, (finding) => findingLines(screen, finding));
  const verdict = isAllActive(verification)
    ? 'Everything that was converted is active.'
    : 'Mend the problems above, then run `cc2codex verify` again.';
  const rest = unconverted > 0 ? ` \`cc2codex plan\` lists the ${counted(unconverted, 'item')} with no output.` : '';
  return [
    [paint(screen, 'bold', headline)],
    tableLines(screen, sorted(items)),
    section(screen, 'Problems', findings, 'red'),
    wrapped(screen, items.length + findings.length === 0 ? `Nothing here was converted.${rest}` : verdict + rest),
  ];
}

/** Inactive ones first, so that a list that is cut short still shows them. */
function sorted(items: VerifiedItem[]): VerifiedItem[] {
  return sortedBy(items, (item) => `${problemsOf(item).length > 0 ? 0 : 1} ${item.id} ${item.scope}`);
}

function findingsOf({ problems, items }: Verification): Finding[] {
  const byMessage = groupBy([...problems, ...items.flatMap(problemsOf)], ({ message }) => message);
  const affected = groupBy(
    items.flatMap((item) => [...new Set(problemsOf(item).map(({ message }) => message))]),
    (message) => message,
  );
  return [...byMessage].flatMap(([message, [problem]]) =>
    problem ? [{ problem, count: affected.get(message)?.length ?? 0 }] : [],
  );
}

function findingLines(screen: Screen, { problem, count }: Finding): string[] {
  const message = count > 1 ? `${problem.message} (${count} items)` : problem.message;
  return [
    ...wrapped(screen, message, '  '),
    ...wrapped(screen, problem.fix, '    ').map((line) => paint(screen, 'cyan', line)),
  ];
}

function tableLines(screen: Screen, items: VerifiedItem[]): string[] {
  if (items.length === 0) return [];
  const columns = CHECKS.filter((name) => items.some(({ checks }) => checks.some((check) => check.name === name)));
  const heading = `  ${columns.join('  ')}  ${'scope'.padEnd(SCOPE_WIDTH)}  `;
  const row = ({ id, scope, checks }: VerifiedItem): string[] => {
    const cells = columns.map((name) => {
      const check = checks.find((one) => one.name === name);
      if (!check) return paint(screen, 'dim', '-'.padEnd(name.length));
      return paint(screen, check.problem ? 'red' : 'green', (check.problem ? 'NO' : 'yes').padEnd(name.length));
    });
    return [`  ${cells.join('  ')}  ${scope.padEnd(SCOPE_WIDTH)}  ${fitted(screen, id, heading.length)}`];
  };
  return [paint(screen, 'dim', `${heading}item`), ...firstFew(screen, items, ROWS, row)];
}
