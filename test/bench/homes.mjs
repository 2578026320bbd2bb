// The homes in which each command is timed. They are generated, unless BENCH_PROJECT names a checkout with a small
// setup, and BENCH_FRAMEWORKS some checkouts of frameworks, separated as in PATH.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, delimiter, join, relative } from 'node:path';
import { installed, on, script } from '../parity/kit.mjs';
import { components, everyday, numbered } from './setups.mjs';

const { BENCH_PROJECT, BENCH_FRAMEWORKS } = process.env;
const MANIFEST = '.claude-plugin/plugin.json';
/** With one of these, `plugin add` would wait for a registry. */
const LOCKFILE = /^(?:package-lock\.json|npm-shrinkwrap\.json|bun\.lockb?)$/;

const mapPaths = (files, pathOf) =>
  Object.fromEntries(Object.entries(files).flatMap(([path, body]) => (pathOf(path) ? [[pathOf(path), body]] : [])));
export const under = (folder, files) => mapPaths(files, (path) => `${folder}/${path}`);
const within = (folder, files) => mapPaths(files, (path) => path.startsWith(folder) && path.slice(folder.length));

function filesOf(checkout) {
  const paths = readdirSync(checkout, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(checkout, join(parentPath, name)))
    .filter((path) => !path.startsWith('.git/') && !LOCKFILE.test(path));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(checkout, path))]));
}

/** A plugin with 50 items, 4 hooks and 200 other files for each unit of its size. */
function generatedFramework(size) {
  const items = within('.claude/', components({ commands: 15 * size, skills: 25 * size, agents: 10 * size }));
  const guards = Array.from({ length: 4 * size }, (_, n) => on('Bash', `"\${CLAUDE_PLUGIN_ROOT}/hooks/${n}.sh"`));
  const code = (n) => `export const step${n} = (input) => input.trim();\n`.repeat(100);
  return {
    ...mapPaths(items, (path) => path.replace('-', `-${size}-`)),
    ...numbered(guards.length, (n) => [`hooks/${n}.sh`, script('exit 0')]),
    ...numbered(200 * size, (n) => [`lib/${n % 20}/step-${n}.js`, code(n)]),
    'hooks/hooks.json': { hooks: { PreToolUse: guards } },
    [MANIFEST]: { name: `framework-${size}`, version: '1.0.0' },
  };
}

const itemsIn = ({ files }) => Object.keys(files).filter((path) => /^(?:agents|commands|skills)\/.*\.md$/.test(path));

/** Each with its name and files. Of the plugins, that with the fewest items is first. */
export function frameworks() {
  const all = BENCH_FRAMEWORKS
    ? BENCH_FRAMEWORKS.split(delimiter).map((folder) => ({ name: basename(folder), files: filesOf(folder) }))
    : [1, 2, 3, 4, 5, 6].map((size) => ({ name: `framework-${size}`, files: generatedFramework(size) }));
  return all.sort((a, b) => itemsIn(a).length - itemsIn(b).length);
}

export const isPlugin = ({ files }) => MANIFEST in files;

/** What is no plugin goes into `~/.claude`, as such a framework's installer would put it. */
function looseFiles({ name, files }) {
  if ('SKILL.md' in files) return under(`~/.claude/skills/${name}`, files);
  const own = within('.claude/', files);
  const parts = mapPaths(files, (path) => /^(?:agents|commands|skills|hooks)\//.test(path) && path);
  return under('~/.claude', Object.keys(own).length > 0 ? own : parts);
}

export function homeWith(box, some) {
  const loose = Object.assign({}, ...some.filter((one) => !isPlugin(one)).map(looseFiles));
  const settings = JSON.parse(loose['~/.claude/settings.json'] ?? '{}');
  const plugins = Object.fromEntries(some.filter(isPlugin).map(({ name, files }) => [name, files]));
  return { ...loose, ...installed(box.home, plugins, { settings }) };
}

/** The files of a project, and with a generated one those of its home. */
export function smallSetup(box) {
  return BENCH_PROJECT ? filesOf(BENCH_PROJECT) : everyday(box);
}

/** Writes more repositories like the sandbox's own, and has Claude trust them all. */
export function addProjects(box, count) {
  const roots = Array.from({ length: count - 1 }, (_, n) => box.at(`~/work/project-${n}`));
  for (const root of roots) box.git('clone', '--quiet', box.repo, root);
  const projects = [box.repo, ...roots].map((root) => [root, { hasTrustDialogAccepted: true }]);
  box.write({ '~/.claude.json': { projects: Object.fromEntries(projects) } });
}
