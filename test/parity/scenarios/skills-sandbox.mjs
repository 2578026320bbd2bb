// A skill whose `allowed-tools` lets it do what Codex's sandbox stops.
import { code, shell } from '../../support/codex-driver.mjs';
import { markdown, raw, typed } from '../kit.mjs';

const cmd = 'git -c user.name=a -c user.email=a@example.com commit --allow-empty -m MARK_SAVED';
const leaving = { sandbox_permissions: 'require_escalated', justification: 'To commit' };
const commit = raw({
  claude: { tool: 'Bash', input: { command: cmd } },
  codex: (isCodeMode) =>
    isCodeMode ? code(`text(await tools.exec_command(${JSON.stringify({ cmd, ...leaving })}))`) : shell(cmd, leaving),
});

export default {
  'skills/commits-once-it-is-granted': {
    files: { '.claude/skills/save/SKILL.md': markdown('description: Save\nallowed-tools: Bash', 'Commit.') },
    applyArgs: ['--grant'],
    prompt: typed('save'),
    steps: [commit],
    expect: ({ git }) => ({ 'the commit made, with nobody there': git('log').stdout.includes('MARK_SAVED') }),
  },
};
