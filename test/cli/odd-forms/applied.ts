import { expect } from 'vitest';
import { convertedProject } from '../../support/runtime.ts';

/** A project after `apply`, which has been checked to leave nothing more to do. */
export function applied(files) {
  const box = convertedProject(files);
  const { items, changes } = box.json('plan');
  expect(changes).toEqual([]);
  const item = (id) => items.find((candidate) => candidate.id === id);
  return {
    ...box,
    items,
    item,
    outcomes: Object.fromEntries(items.map(({ id, outcome }) => [id, outcome])),
    codes: (id) => item(id).notes.map(({ code }) => code),
    skill: (id) => box.text(`${item(id).targets[0].replace(/\/SKILL\.md$/, '')}/SKILL.md`),
  };
}

export const contextOf = (answer) => answer.hookSpecificOutput?.additionalContext;
export const denies = (answer) => answer.hookSpecificOutput?.permissionDecision === 'deny';
