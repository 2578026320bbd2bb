import { startRemoteServer } from '../../support/remote-mcp.mjs';
import { bash, mcp } from '../kit.mjs';

const HABITS = ['resumed', 'chatty', 'restart400', 'restart404', 'modern', 'sse'];
const { url } = await startRemoteServer();
/** The variable in the URL sends a server through the relay. */
const definition = (habit) => ({ type: habit === 'sse' ? 'sse' : 'http', url: `\${BASE:-${url}}/${habit}` });

export default {
  'mcp/remote-servers-of-every-habit': {
    files: {
      '.claude/settings.json': { enableAllProjectMcpServers: true },
      '.mcp.json': { mcpServers: Object.fromEntries(HABITS.map((habit) => [habit, definition(habit)])) },
    },
    claudeArgs: ['--allowedTools', ...HABITS.map((habit) => `mcp__${habit}`)],
    steps: [bash('sleep 5'), ...HABITS.map((habit) => mcp(habit, 'ping'))],
    expect: ({ shown }) => {
      const answers = shown.slice(-HABITS.length - 1).map((request) => request.split('ping answered').length);
      return Object.fromEntries(
        HABITS.map((habit, index) => [`${habit} answered`, answers[index + 1] > answers[index]]),
      );
    },
  },
};
