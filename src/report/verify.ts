// The views of `verify`.
import { applying, unique, groupBy, sortedBy } from '../base/collections.ts';
import { groupOf, ITEM_GROUPS } from '../model/item-ids.ts';
import {
  isActive,
  CHECKS,
  isAllActive,
  type Problem,
  problemsOf,
  type Verification,
  type VerifiedItem,
} from '../model/verification.ts';
import { firstFew, fitted, nameOf, paint, type Screen, section, wrapped } from './terminal/screen.ts';
import { counted } from './text.ts';

const PROBLEMS_SHOWN = 10;
const SCOPE_WIDTH = 'project'.length;
const ITEMS_SHOWN = 3;

interface CountedProblem {
  problem: Problem;
  /** The items that it keeps from working. */
  items: VerifiedItem[];
}

/** `items[].checks` has `true` or `false` for each check that applies. */
export function verifyFields(verification: Verification): object {
  const { codexVersion, items, unchecked, remarks, unconverted } = verification;
  return {
    codex: { version: codexVersion },
    active: isAllActive(verification),
    problems: countedProblems(verification).map(({ problem }) => problem),
    items: inactiveFirst(items).map((item) => ({
      ...item,
      active: isActive(item),
      checks: Object.fromEntries(item.checks.map(({ name, problem }) => [name, problem === undefined])),
      problems: unique(problemsOf(item)),
    })),
    unchecked: unchecked.map(({ checks: _checks, ...item }) => item),
    remarks,
    unconverted,
  };
}

export function verifyView(screen: Screen, verification: Verification): string[][] {
  const { codexVersion, items, unchecked } = verification;
  const active = items.filter(isActive);
  const totals = `Codex ${codexVersion}: ${active.length} of ${counted(items.length, 'checked item')} active`;
  const findings = firstFew(screen, mostItemsFirst(countedProblems(verification)), PROBLEMS_SHOWN, (finding) =>
    problemLines(screen, finding),
  );
  return [
    screen.isVerbose ? tableLines(screen, inactiveFirst(items)) : activeLines(screen, active),
    section(screen, 'Problems', findings, 'red'),
    section(screen, 'Not checked', uncheckedLines(screen, verification), 'yellow'),
    [paint(screen, 'bold', totals), ...wrapped(screen, lastWord(verification, items.length + unchecked.length))],
  ];
}

function lastWord(verification: Verification, converted: number): string {
  if (!isAllActive(verification)) return 'Mend the problems above, then run `cc2codex verify` again.';
  if (converted === 0) return 'Nothing here was converted.';
  return 'Active means that Codex loads it. No hook, skill or agent of yours was run.';
}

function uncheckedLines(screen: Screen, { unchecked, unconverted, remarks }: Verification): string[] {
  const idle = `${counted(unchecked.length, 'converted item')} with nothing for Codex to list:`;
  const left = `${counted(unconverted, 'item')} that \`cc2codex plan\` lists as not converted.`;
  return [
    ...(unchecked.length > 0 ? [...wrapped(screen, idle, '  '), ...itemLines(screen, unchecked)] : []),
    ...applying(unconverted > 0 && left, ...remarks).flatMap((remark) => wrapped(screen, remark, '  ')),
  ];
}

function itemLines(screen: Screen, items: VerifiedItem[]): string[] {
  const line = (item: VerifiedItem): string[] => [`    ${paint(screen, 'dim', fitted(screen, nameOf(item), 4))}`];
  return firstFew(screen, items, ITEMS_SHOWN, line, '    ');
}

function inactiveFirst(items: VerifiedItem[]): VerifiedItem[] {
  return sortedBy(items, (item) => `${isActive(item) ? 1 : 0} ${item.id} ${item.scope}`);
}

function countedProblems({ problems, items }: Verification): CountedProblem[] {
  const met = [
    ...problems.map((problem): CountedProblem => ({ problem, items: [] })),
    ...items.flatMap((item) => problemsOf(item).map((problem) => ({ problem, items: [item] }))),
  ];
  const byMessage = [...groupBy(met, ({ problem }) => problem.message).values()];
  return byMessage.map((same) => ({ problem: same[0].problem, items: unique(same.flatMap((one) => one.items)) }));
}

/** A problem that names no item concerns the whole output. */
function mostItemsFirst(findings: CountedProblem[]): CountedProblem[] {
  const reach = ({ items }: CountedProblem): number => items.length || Number.MAX_SAFE_INTEGER;
  return findings.toSorted((a, b) => reach(b) - reach(a));
}

function problemLines(screen: Screen, { problem, items }: CountedProblem): string[] {
  const message = items.length > 1 ? `${problem.message} (${items.length} items)` : problem.message;
  return [
    ...wrapped(screen, message, '  '),
    ...itemLines(screen, items),
    ...wrapped(screen, problem.fix, '    ').map((line) => paint(screen, 'cyan', line)),
  ];
}

function activeLines(screen: Screen, items: VerifiedItem[]): string[] {
  const active = groupBy(items, ({ id }) => groupOf(id));
  const lines = ITEM_GROUPS.filter((group) => active.has(group)).map(
    (group) => `  ${String(active.get(group)?.length).padStart(4)}  ${group}`,
  );
  return section(screen, 'Active (--verbose lists them)', lines, 'green');
}

function tableLines(screen: Screen, items: VerifiedItem[]): string[] {
  if (items.length === 0) return [];
  const names = CHECKS.filter((name) => items.some(({ checks }) => checks.some((check) => check.name === name)));
  const heading = `  ${names.join('  ')}  ${'scope'.padEnd(SCOPE_WIDTH)}  `;
  const row = ({ id, scope, checks }: VerifiedItem): string[] => {
    const cells = names.map((name) => {
      const check = checks.find((one) => one.name === name);
      if (!check) return paint(screen, 'dim', '-'.padEnd(name.length));
      return paint(screen, check.problem ? 'red' : 'green', (check.problem ? 'NO' : 'yes').padEnd(name.length));
    });
    return [`  ${cells.join('  ')}  ${scope.padEnd(SCOPE_WIDTH)}  ${fitted(screen, id, heading.length)}`];
  };
  return [paint(screen, 'dim', `${heading}item`), ...items.flatMap(row)];
}
