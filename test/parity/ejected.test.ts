// The scenarios once more, after `eject` and after deleting all that it lists.
import { playAll } from './suite.ts';

playAll('codex', {
  conversion: 'eject',
  only: (name, { afterApply }) =>
    /^(hooks|permissions|skills|commands|instructions|plugins)\//.test(name) && !afterApply,
});
