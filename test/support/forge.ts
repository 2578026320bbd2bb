// Plugins in git repositories on this disk, which git takes for GitHub's.
import { markdown, on, under } from '../parity/kit.mjs';
import { project } from './project.ts';

const REFUSES_BAD = '#!/bin/sh\ngrep -q "touch bad" && { echo MARK_NO >&2; exit 2; }; exit 0\n';

export const guardPlugin = (name, more = {}) => ({
  '.claude-plugin/plugin.json': { name, version: '1.0.0' },
  'commands/go.md': markdown('description: Go', 'MARK_ONE'),
  'hooks/hooks.json': { hooks: { PreToolUse: [on('Bash', '"${CLAUDE_PLUGIN_ROOT}/guard.sh"')] } },
  'guard.sh': REFUSES_BAD,
  ...more,
});

/** Its guard needs a locked package, which lies in the plugin so that npm needs no network. */
export const lockedPlugin = (name, word = 'touch bad') =>
  guardPlugin(name, {
    'guard.sh': '#!/bin/sh\nexec node "$CLAUDE_PLUGIN_ROOT/guard.mjs"\n',
    'guard.mjs':
      "import { readFileSync } from 'node:fs';\nimport word from 'words';\nif (readFileSync(0, 'utf8').includes(word)) { console.error('MARK_NO'); process.exit(2); }\n",
    'package.json': { name, scripts: { postinstall: 'touch ~/script-ran' }, dependencies: { words: 'file:lib/words' } },
    'package-lock.json': {
      name,
      description: word,
      lockfileVersion: 3,
      packages: {
        '': { name, hasInstallScript: true, dependencies: { words: 'file:lib/words' } },
        'lib/words': { version: '1.0.0' },
        'node_modules/words': { resolved: 'lib/words', link: true },
      },
    },
    'lib/words/package.json': { name: 'words', version: '1.0.0', scripts: { prepare: 'touch ~/script-ran' } },
    'lib/words/index.js': `module.exports = ${JSON.stringify(word)};\n`,
  });

export const marketplace = (plugins) => ({ '.claude-plugin/marketplace.json': { name: 'tools', plugins } });

/** A sandbox with `publish`, which commits files to `owner/name` and gives the commit. */
export function withForge(files = {}) {
  const box = project(files);
  box.git('config', '--global', `url.file://${box.at('~/forge')}/.insteadOf`, 'https://github.com/');
  const publish = (name, content) => {
    box.write(under(`~/forge/${name}`, content));
    const script = 'git init -q -b main; git add -Af; git commit -qm change; git rev-parse HEAD';
    return box.run('sh', ['-c', script], { cwd: box.at(`~/forge/${name}`) }).stdout.trim();
  };
  return { ...box, publish };
}
