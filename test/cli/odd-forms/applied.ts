import { expect } from 'vitest';
import { project } from '../../support/project.ts';

/** A project after `apply`, which has been checked to leave nothing more to do. */
export function applied(files) {
  const box = project(files);
  const { status, items } = box.json('apply');
  expect({ status, changes: box.json('plan').changes }).toEqual({ status: 0, changes: [] });
  const item = (id) => items.find((candidate) => candidate.id === id);
  return {
    ...box,
    items,
    item,
    outcomes: Object.fromEntries(items.map(({ id, outcome }) => [id, outcome])),
    codes: (id) => item(id).notes.map(({ code }) => code),
    skill: (id) => box.text(`${item(id).targets[0].replace(/\/SKILL\.md$/, '')}/SKILL.md`),

    /** Runs the generated hook entry as Codex does, from `cwd`, and returns its answer. */
    fire(event, fields = {}, cwd = box.repo) {
      const [{ hooks }] = JSON.parse(box.text('.codex/hooks.json')).hooks[event];
      const input = JSON.stringify({ session_id: 's', turn_id: 't', cwd, hook_event_name: event, ...fields });
      const run = box.run('bash', ['-c', hooks[0].command], { input, cwd });
      expect({ status: run.status, stderr: run.stderr }).toEqual({ status: 0, stderr: '' });
      return JSON.parse(run.stdout || '{}');
    },
  };
}

export const contextOf = (answer) => answer.hookSpecificOutput?.additionalContext;
export const denies = (answer) => answer.hookSpecificOutput?.permissionDecision === 'deny';
