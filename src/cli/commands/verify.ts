import { forAllProjects } from '../all-projects.ts';
import { verifyAnswer } from '../answers.ts';
import { verifiedStep } from '../each-place.ts';
import { type Command, FLAGS } from '../flags.ts';
import { requestOf } from '../request.ts';
import { tell } from '../show.ts';

const { scope, verbose } = FLAGS;

export const verify: Command<{ startServers?: boolean }> = {
  usage: 'verify',
  summary: 'Ask the installed Codex whether each item is active',
  options: {
    scope,
    'all-projects': FLAGS['all-projects'],
    verbose,
    'start-servers': { type: 'boolean', describe: 'Also start the converted MCP servers, which may use the network' },
  },
  examples: [
    ['$0 verify', 'Offline; runs none of your hooks and starts no server'],
    ['$0 verify --start-servers', 'Also see that each MCP server answers'],
  ],
  async run(flags) {
    if (flags.allProjects) return forAllProjects('verify', flags, verifiedStep(flags.startServers));
    return tell(flags, await verifyAnswer(requestOf(flags), flags.startServers));
  },
};
