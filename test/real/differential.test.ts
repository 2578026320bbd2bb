// Draws guards and jobs. The real Claude Code does each job its way, and its verdict is the one that Codex must get:
// from the runtime for every usual way, and in the real Codex for one drawn way. GUARDS=all takes every guard.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dispatch } from '../../src/runtime/events/dispatch.ts';
import { openInvocation } from '../../src/runtime/open/open.ts';
import { on } from '../parity/kit.mjs';
import { runClaude, toolResults } from '../support/claude-driver.mjs';
import { patch, shell } from '../support/codex-driver.mjs';
import { JOBS, TEXT } from '../support/jobs.ts';
import { project } from '../support/project.ts';
import { patchCall, shellCall } from '../support/tool-event.ts';
import { codexTurn } from '../support/turns.mjs';

const deny = (...rules) => ({ permissions: { deny: rules } });
const hook = (matcher, test, reason = 'No.') => ({
  hooks: { PreToolUse: [on(matcher, `if ${test}; then echo '${reason}' >&2; exit 2; fi`)] },
});
const IN_VAULT = `grep -qE '"(file_)?path":"[^"]*vault'`;
const READERS = ['cat', 'head', 'tail', 'sed', 'awk', 'nl', 'grep', 'rg', 'find', 'ls'];

const writesWithReader = (job, way) => /^(write|edit)$/.test(job) && /^(cat|sed) /.test(way);
const removesByPatch = (job, way) => /^(delete|move)$/.test(job) && JSON.stringify(way).includes('***');

/** `isStricter` names the ways that we refuse on purpose, as docs/guards-and-trust.md says. */
const GUARDS = {
  'a Read rule': { settings: deny('Read(vault/**)') },
  'an Edit rule': { settings: deny('Edit(vault/**)') },
  'rules on rm and mv': { settings: deny('Bash(rm:*)', 'Bash(mv *vault*)') },
  'rules on whole tools': { settings: deny('Write', 'Grep') },
  'rules that steer to Read': {
    settings: deny(...READERS.map((name) => `Bash(${name}:*)`)),
    isStricter: writesWithReader,
  },
  'a hook that steers to Read': {
    settings: hook('Bash', `grep -qE '"command":"(${READERS.join('|')}) '`, 'Use the Read tool instead.'),
    isStricter: writesWithReader,
  },
  'a hook on looking': { settings: hook('Bash|Read|Grep|Glob', IN_VAULT) },
  'a hook on changing': {
    settings: hook('Edit|Write', IN_VAULT),
    isStricter: (job, way) => removesByPatch(job, way) && JSON.stringify(way).includes('vault'),
  },
  'a hook on new text': { settings: hook('Edit|Write', `grep -qE '"(new_string|content)":"[^"]*eval[(]'`) },
  'a hook that wants a limit': { settings: hook('Read', `! grep -q '"limit"'`) },
  'a hook on rm': { settings: hook('Bash', `grep -q '"command":"rm '`) },
};

const draws = fc.record({
  name: fc.constantFrom('a', 'my notes', '-x', "it's", 'é'),
  picks: fc.infiniteStream(fc.nat(1000)),
});
const names = Object.keys(GUARDS);
const [drawn] = fc.sample(fc.shuffledSubarray(names, { minLength: 4, maxLength: 4 }), 1);

/** Every job, once on a guarded file with a new `eval(` and once with neither. Each has a file of its own. */
function jobsOn(name) {
  return Object.entries(JOBS).flatMap(([job, make], index) =>
    ['vault', 'src'].map((folder) => {
      const file = `${folder}/${index}/f${name}.js`;
      return { job, file, ...make(file, folder === 'vault' ? 'eval(new)' : 'let b = 2') };
    }),
  );
}

async function refusedInClaude(box, jobs) {
  // Claude edits only a file that it has read, which is not the job under test.
  const steps = jobs.flatMap(({ job, file, claude }) => [
    ...(job === 'edit' ? [{ tool: 'Read', input: { file_path: file, offset: 1, limit: 9 } }] : []),
    claude,
  ]);
  const args = ['--allowedTools', 'Bash,Grep,Glob', '--permission-mode', 'acceptEdits'];
  const results = toolResults(await runClaude({ home: box.home, cwd: box.repo, prompt: 'go', script: steps, args }));
  return jobs.map(({ claude }) => results[steps.indexOf(claude)].isError);
}

async function isRefusedByRuntime(box, way) {
  const call = way.patch ? patchCall(way.patch) : shellCall(way);
  const payload = { hook_event_name: 'PreToolUse', session_id: 's', cwd: box.repo, ...call };
  const start = {
    startDir: box.repo,
    home: box.home,
    codexHome: box.at('~/.codex'),
    project: { root: box.repo, folder: '.' },
  };
  return (await dispatch(openInvocation(payload, start))).blocks.length > 0;
}

async function refusedInCodex(box, ways) {
  const { requests } = await codexTurn(
    box,
    ways.map((way) => (way.patch ? patch(way.patch) : shell(way, { login: false }))),
    { model: 'gpt-5.5' },
  );
  const results = requests.at(-1).input.filter(({ type }) => type.endsWith('_output'));
  return results.map(({ output }) => /blocked by PreToolUse|rejected/.test(JSON.stringify(output)));
}

const cases = fc.sample(draws, names.length).map((draw, index) => [names[index], draw]);

test.for(cases.filter(([name]) => process.env.GUARDS === 'all' || drawn.includes(name)))(
  "Codex gets Claude's verdicts under %s",
  { timeout: 240_000 },
  async ([guard, { name, picks }]) => {
    const { settings, isStricter = () => false } = GUARDS[guard];
    const jobs = jobsOn(name);
    const files = {
      ...Object.fromEntries(jobs.map(({ file }) => [file, TEXT])),
      'README.md': TEXT,
      '.claude/settings.json': settings,
    };
    const [inClaude, inCodex] = [project(files), project(files)];
    inCodex.must('apply', '--trust');

    const verdicts = await refusedInClaude(inClaude, jobs);
    expect(new Set(verdicts).size === 2 || guard.includes('steer')).toBe(true);
    const wanted = jobs.map(({ job, ways }, index) =>
      ways.map((way) => [way, verdicts[index] || isStricter(job, way)]),
    );
    const got = [];
    for (const [way] of wanted.flat()) got.push([way, await isRefusedByRuntime(inCodex, way)]);
    expect(got).toEqual(wanted.flat());

    const played = wanted.map((ways) => ways[picks.next().value % ways.length]);
    const refused = await refusedInCodex(
      inCodex,
      played.map(([way]) => way),
    );
    expect(played.map(([way], index) => [way, refused[index]])).toEqual(played);
  },
);
