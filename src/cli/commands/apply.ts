import type { Command } from '../command.ts';
import { withRunLock } from '../../sync/index.ts';
import { requestOf } from '../request.ts';
import { plan, planAndShow } from './plan.ts';

export const apply: Command = {
  usage: 'apply',
  summary: 'Write the Codex setup and its report',
  options: plan.options,
  examples: [
    ['$0 apply --trust', 'Write it, and switch it on in Codex'],
    ['$0 apply --plugin ralph-loop', 'Copy a plugin into the project, for the whole team'],
    ["$0 apply --exclude 'hook/Notification/*'", 'Leave some items out, now and later'],
  ],
  run(flags) {
    const request = requestOf(flags);
    return withRunLock(request.places, () => planAndShow('apply', request));
  },
};
