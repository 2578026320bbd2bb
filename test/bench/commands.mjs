// Times every command, in the order in which a person would run them. homes.mjs says how to name real setups.
import { pathToFileURL } from 'node:url';
import { CLI } from '../support/binaries.mjs';
import { ENTER, inTerminal } from '../support/terminal.mjs';
import { addProjects, frameworks, homeWith, isPlugin, smallSetup, under } from './homes.mjs';
import { figure, measure, summaryOf, withSetup } from './measure.mjs';

const PROJECTS = 50;

/** A real setup may have an item that Codex does not take, for which `verify` and `init` exit 2. */
const cli = (box, ...args) =>
  measure(box, [process.execPath, CLI, ...args], { exits: args[0] === 'verify' ? [0, 2] : 0, timeout: 0 });

/** Each question is answered at once, with Enter. */
async function init(box) {
  const start = performance.now();
  const answers = Array.from({ length: 6 }, () => ['', ENTER]);
  const { status, screen } = await inTerminal(box, 'init', answers);
  if (status === 1) throw new Error(`init failed: ${screen}`);
  return { milliseconds: performance.now() - start, megabytes: NaN };
}

/** The plugin is a repository of its own, under another name than any that is installed. */
function addPlugin(box, { files }) {
  const manifest = files['.claude-plugin/plugin.json'];
  const named = { ...(Buffer.isBuffer(manifest) ? JSON.parse(manifest) : manifest), name: 'added' };
  const own = { ...files, '.claude-plugin/plugin.json': named, '.claude-plugin/marketplace.json': null };
  box.write(under('~/added', own));
  for (const args of ['init -q', 'add -A', 'commit -qm plugin']) box.git('-C', box.at('~/added'), ...args.split(' '));
}

async function inOnePlace(box, plugin) {
  addPlugin(box, plugin);
  return {
    plan: cli(box, 'plan'),
    inspect: cli(box, 'inspect'),
    apply: cli(box, 'apply', '--trust'),
    'apply, nothing changed': cli(box, 'apply'),
    check: cli(box, 'check', '--scope', 'all'),
    verify: cli(box, 'verify'),
    undo: cli(box, 'undo', '--scope', 'all'),
    init: await init(box),
    bundle: cli(box, 'bundle', box.at('~/added'), '--out', box.at('~/bundled'), '--force'),
    'plugin add': cli(box, 'plugin', 'add', pathToFileURL(box.at('~/added')).href),
    eject: (cli(box, 'apply'), cli(box, 'eject', '--scope', 'all')),
  };
}

function inAllProjects(box) {
  addProjects(box, PROJECTS);
  const all = (...args) => cli(box, ...args, '--all-projects');
  return {
    plan: all('plan'),
    apply: all('apply', '--private', '--trust'),
    'apply, nothing changed': all('apply'),
    check: all('check'),
    verify: all('verify'),
    undo: all('undo'),
  };
}

function settings(rounds) {
  const some = frameworks();
  const plugins = some.filter(isPlugin);
  const inLargeHome = (box) => ({ ...smallSetup(box), ...homeWith(box, some) });
  return [
    ['A small setup', rounds(3), () => withSetup(smallSetup, (box) => inOnePlace(box, plugins[0]))],
    [`With ${some.length} frameworks`, 1, () => withSetup(inLargeHome, (box) => inOnePlace(box, plugins.at(-1)))],
    [`\`--all-projects\`, ${PROJECTS} small ones`, 1, () => withSetup(smallSetup, inAllProjects)],
  ];
}

/** A table of each command's time and peak memory, and of that time in starts of an empty Node script. */
export async function commandTable(rounds) {
  const start = await withSetup({ '~/empty.mjs': '' }, (box) =>
    summaryOf(Array.from({ length: rounds(21) }, () => measure(box, [process.execPath, box.at('~/empty.mjs')]))),
  );
  const columns = [];
  for (const [title, count, run] of settings(rounds)) {
    const runs = [];
    while (runs.length < count) runs.push(await run());
    columns.push({ title, runs });
  }
  const cell = (name, { runs }) => {
    if (!runs[0][name]) return '';
    const own = summaryOf(runs.map((one) => one[name]));
    return `${figure(own)}, ${(own.milliseconds / start.milliseconds).toFixed(0)}x`;
  };
  const row = (cells) => `| ${cells.join(' | ')} |`;
  return [
    row(['Command', ...columns.map(({ title }) => title)]),
    `|${'---|'.repeat(columns.length + 1)}`,
    ...Object.keys(columns[0].runs[0]).map((name) => row([name, ...columns.map((column) => cell(name, column))])),
    `\nEach ratio is to an empty Node script, which took ${figure(start)}.`,
  ];
}
