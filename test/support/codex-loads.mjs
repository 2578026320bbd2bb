import { existsSync, readdirSync } from 'node:fs';
import { codexCommand, startAppServer } from './codex-driver.mjs';

/** Warnings about the machine, whatever the setup. */
const UNRELATED = /bubblewrap|bwrap|user namespaces/;

/** Everything that the real Codex objects to in a sandbox's setup. It starts no session, hook or MCP server. */
export async function codexComplaints({ home, repo, at }) {
  const server = await startAppServer({ home, cwd: repo });
  try {
    const [hooks, skills] = await Promise.all([
      server.request('hooks/list', { cwds: [repo] }),
      server.request('skills/list', { cwds: [repo], forceReload: true }),
      server.request('config/read', { cwd: repo }),
    ]);
    const names = skills.data[0].skills.map(({ name }) => name);
    const ruleFiles = ['.codex/rules', '~/.codex/rules']
      .map(at)
      .filter(existsSync)
      .flatMap((folder) => readdirSync(folder).map((name) => `${folder}/${name}`));
    const rules = await Promise.all(
      ruleFiles.map((file) => codexCommand(['execpolicy', 'check', '-r', file, '--', 'true'], { home })),
    );
    return [
      ...server.messages
        .filter(({ method }) => /warning|deprecat/i.test(method ?? ''))
        .map(({ params }) => JSON.stringify(params)),
      ...[...hooks.data[0].warnings, ...hooks.data[0].errors, ...skills.data[0].errors].map((problem) =>
        JSON.stringify(problem),
      ),
      ...names.filter((name, index) => names.indexOf(name) !== index).map((name) => `two skills named ${name}`),
      ...rules.filter(({ status }) => status !== 0).map(({ stderr }) => stderr),
    ].filter((complaint) => !UNRELATED.test(complaint));
  } finally {
    await server.close();
  }
}
