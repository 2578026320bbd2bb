// The ways from a Claude setup to a Codex one. Each may give `plan`, more `flags` for Codex, and a command's new name.
import { ROOT } from '../support/binaries.mjs';

function apply(box, { applyArgs = [] }) {
  const plan = box.json('apply', '--trust', ...applyArgs);
  if (plan.status !== 0) throw new Error(`apply --trust exited ${plan.status}: ${JSON.stringify(plan)}`);
  return { plan };
}

function eject(box, scenario) {
  const { plan } = apply(box, scenario);
  const [flag, value] = scenario.applyArgs ?? [];
  const folder = flag === '-C' ? value : '.';
  const { deletable } = JSON.parse(box.must('eject', '-C', folder, '--scope', 'all', '--json').stdout);
  box.write(Object.fromEntries(deletable.map((path) => [path.startsWith('~/') ? path : `${folder}/${path}`, null])));
  box.commit();
  return { plan };
}

/** Converts nothing, but trusts the project and any hook. */
function none(box) {
  const trust = `\n[projects.${JSON.stringify(box.repo)}]\ntrust_level = "trusted"\n`;
  box.write({ '~/.codex/config.toml': box.text('~/.codex/config.toml') + trust });
  return { flags: ['--dangerously-bypass-hook-trust'] };
}

/** Codex's own `/import`, which renames commands and installs plugins as Codex's own. */
function importer(box) {
  box.run(process.execPath, [`${ROOT}test/support/codex-import.mjs`]);
  const nameOf = (name) => {
    if (box.exists(`.agents/skills/${name}`)) return name;
    const [first, ...rest] = name.split(':');
    return box.exists(`~/market/plugins/${first}`)
      ? `${first}:source-command-${rest.join('-')}`
      : `source-command-${name.replaceAll(':', '-')}`;
  };
  return { ...none(box), nameOf, plugins: true };
}

export const CONVERSIONS = { apply, eject, importer, none };
