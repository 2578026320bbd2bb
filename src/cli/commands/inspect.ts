import { unique } from '../../base/collections.ts';
import { KINDS } from '../../model/item.ts';
import { inspectionJson, inspectionRows, inspectionView, pluralOf } from '../../report/inspect.ts';
import { document } from '../../report/text.ts';
import { EXIT, print, screenFor } from '../console.ts';
import { type Command, FLAGS } from '../flags.ts';
import { readScopes } from '../read.ts';
import { requestOf } from '../request.ts';

export const inspect: Command<{ kind?: string }> = {
  usage: 'inspect [kind]',
  summary: "List what Claude Code loads, with each item's origin",
  options: {
    scope: FLAGS.scope,
    verbose: FLAGS.verbose,
    plugin: { ...FLAGS.plugin, describe: 'Also list this plugin, by name or folder' },
  },
  positionals: {
    kind: { choices: unique([...KINDS.map(pluralOf), ...KINDS]), describe: 'Only this kind' },
  },
  examples: [
    ['$0 inspect hooks', 'Settings and plugin hooks in one table'],
    ['$0 inspect --json', 'Everything, with the ids that --exclude takes'],
  ],
  run(flags) {
    const request = requestOf(flags);
    const kind = KINDS.find((own) => own === flags.kind || pluralOf(own) === flags.kind);
    const setups = readScopes(request)
      .map(({ setup }) => setup)
      .filter(({ scope }) => request.scopes.includes(scope));
    const rows = inspectionRows(setups, kind);
    print(flags.json ? inspectionJson(rows) : document(inspectionView(screenFor(flags.verbose), rows, kind)));
    return EXIT.done;
  },
};
