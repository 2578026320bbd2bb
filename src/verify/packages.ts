import { itemKey } from '../model/changed-item.ts';
import { isLeftBehind } from '../model/outcome.ts';
import { unique } from '../base/collections.ts';
import { fromOutside, idFromOutside } from '../model/packages.ts';
import type { Plan } from '../model/plan.ts';
import type { Verification } from '../model/verification.ts';

/** Codex is asked in the project and in each of its packages. `plan` is that of them all, and lists each item once. */
export function joinVerifications(
  answers: { folder: string; answer: Verification }[],
  plan: Pick<Plan, 'items'>,
): Verification {
  const listed = new Set(plan.items.map(itemKey));
  const items = answers.flatMap(({ folder, answer }) =>
    answer.items.map((item) => ({
      ...item,
      id: idFromOutside(folder, item.id),
      source: { ...item.source, path: fromOutside(folder, item.source.path) },
    })),
  );
  const problems = answers.flatMap(({ answer }) => answer.problems);
  return {
    codexVersion: answers[0]?.answer.codexVersion ?? '',
    items: items.filter((item) => listed.has(itemKey(item))),
    problems: [...new Map(problems.map((one) => [one.message, one])).values()],
    remarks: unique(answers.flatMap(({ answer }) => answer.remarks)),
    unconverted: plan.items.filter(isLeftBehind).length,
  };
}
