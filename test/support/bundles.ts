// Installs a bundle with Codex's own commands.
import { codexCommand, startAppServer } from './codex-driver.mjs';

export async function codexPlugin(box, ...args) {
  const { status, stdout, stderr } = await codexCommand(['plugin', ...args], { home: box.home });
  if (status !== 0) throw new Error(`codex plugin ${args.join(' ')} failed: ${stderr}`);
  return stdout;
}

/** Installs each local plugin of the marketplace in `folder`. */
export async function install(box, folder) {
  const { name, plugins } = JSON.parse(box.text(`${folder}/.agents/plugins/marketplace.json`));
  await codexPlugin(box, 'marketplace', 'add', box.at(folder));
  for (const plugin of plugins.filter(({ source }) => source.source === 'local')) {
    await codexPlugin(box, 'add', `${plugin.name}@${name}`);
  }
}

export async function askCodex(box, use) {
  const server = await startAppServer({ home: box.home, cwd: box.repo, plugins: true });
  try {
    return await use(server);
  } finally {
    await server.close();
  }
}

/** As a person does with /hooks. */
export const approveHooks = (box) =>
  askCodex(box, async ({ request }) => {
    const [{ hooks }] = (await request('hooks/list', { cwds: [box.repo] })).data;
    const value = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
    await request('config/batchWrite', { edits: [{ keyPath: 'hooks.state', mergeStrategy: 'upsert', value }] });
  });

/** Bundles the plugin or marketplace in `folder` in place, installs it and approves its hooks. */
export async function bundleAndInstall(box, folder) {
  box.must('bundle', box.at(folder));
  await install(box, folder);
  await approveHooks(box);
}
