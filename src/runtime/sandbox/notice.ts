// Tells the model when a command's output shows that it met the sandbox, whatever its exit code.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { realPathOf } from '../../base/disk.ts';
import { contentText, textField } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import { onlyLooks } from '../../claude/rules/shell/looking.ts';
import { LOCAL_FOLDER } from '../../model/layout.ts';
import { claudeHomeOf } from '../guards/rules.ts';
import { isInScript, lastModelCall } from '../open/codex-transcript.ts';
import type { Invocation } from '../open/invocation.ts';
import { listingsIn } from '../open/skills.ts';
import { actionOf, type Action } from '../tools/action.ts';
import { wholeOutput } from '../tools/responses.ts';
import { touchedText } from '../tools/shell.ts';
import { type Sandbox, sandboxOf, stoppedBy, wayOn } from './limits.ts';
import { type Sign, signsIn } from './signs.ts';

const SKILL_COPY = new RegExp(String.raw`[^\s'"‘=]*\.(?:agents|codex)/skills/(?:${LOCAL_FOLDER}/)?([\w.-]+)`);

/** For PermissionRequest, which has no call id. It tells which of a script's commands asked. */
export function noteLeaving(invocation: Invocation): void {
  if (invocation.payload.tool_name === 'Bash') invocation.state.write(leavingKey(invocation), true);
}

function leavingKey({ payload }: Invocation): string {
  return `leaving:${payload.agent_id}:${payload.turn_id}:${textField(payload.tool_input ?? {}, 'command')}`;
}

/** The model's call tells. Codex also asks about commands that stay inside, such as `rm -f`, and a rule may spare the question. */
function hasLeft(invocation: Invocation): boolean {
  const { payload, state } = invocation;
  const wasAsked = state.read(leavingKey(invocation)) === true;
  const isInCode = isInScript(payload);
  const call = lastModelCall(payload);
  const text = contentText(call.input ?? call.arguments);
  const isThisAlone = isInCode ? text.split('exec_command(').length === 2 : call.call_id === payload.tool_use_id;
  const mayLeave = text.includes('require_escalated');
  return isThisAlone ? mayLeave : wasAsked && (mayLeave || !isInCode || text === '');
}

/** For PostToolUse. An agent hears of each limit once in a turn. */
export function sandboxNotices(invocation: Invocation): string[] {
  const { payload, state } = invocation;
  const signs = payload.tool_name === 'Bash' ? signsIn(wholeOutput(invocation)) : [];
  const sandbox = signs.length > 0 && !hasLeft(invocation) && sandboxOf(invocation);
  if (!sandbox) return [];
  const action = actionOf(invocation);
  const met = signs.filter((sign) => sandbox.limits.includes(sign.limit) && !isOnlyShown(sign, action));
  return met.flatMap((sign) => {
    const original = sign.limit === 'files' ? originalOfCopy(invocation, sign) : undefined;
    const isNews = state.claim(`sandbox:${payload.agent_id}:${payload.turn_id}:${sign.limit}:${original}`);
    return isNews ? noticeOf(invocation, sandbox, sign, original) : [];
  });
}

function noticeOf(invocation: Invocation, sandbox: Sandbox, { limit, words, line }: Sign, original?: string): string {
  const lead = `cc2codex: "${words}" shows that this command met the sandbox, so that step is not done, whatever else it reports.`;
  const again = wayOn(invocation, sandbox, 'Run that step again with escalated permissions, and each like it.');
  const isCodexFolder = limit === 'files' && /\.(?:agents|codex)\//.test(line);
  const stopped = isCodexFolder ? 'changes `.agents` or `.codex`' : stoppedBy(limit, sandbox);
  if (original === undefined) return `${lead} The sandbox stops a command that ${stopped}. ${again}`;
  const isWritable = sandbox.workspace !== undefined && isWithin(realPathOf(original), realPathOf(sandbox.workspace));
  const there = `This skill's folder is a read-only copy. Run its scripts and keep its files in the original, ${original}`;
  return isWritable ? `${lead} ${there}, where you may write.` : `${lead} ${there}. ${again}`;
}

/** The words are those of the command itself, of a diff, or of a file that it prints or searches. */
function isOnlyShown({ line, words }: Sign, { shell, files }: Action): boolean {
  if (!shell) return true;
  const { script, cwd } = shell;
  if (script.source.includes(words) || /^[+-](?!\w*sh: )/.test(line)) return true;
  if (script.isValid && script.commands.every((command) => onlyLooks(command, script))) return true;
  // A log that the same command wrote holds its own output.
  const written = files.filter(({ access }) => access === 'write').map(({ path }) => path);
  const [, searched = '', rest = ''] = /^(?:([^:\s]+):)?(?:\s*\d+[:\t])?(.*)/.exec(line) ?? [];
  return [resolve(cwd, searched), ...files.map(({ path }) => path)].some(
    (path) => !written.includes(path) && touchedText(path)?.includes(rest.trim()),
  );
}

/** The Claude folder of the converted skill that the line names, or else that a relative path in it starts from. */
function originalOfCopy(invocation: Invocation, { line }: Sign): string | undefined {
  const { payload, projectDir, home } = invocation;
  const start = /(?:^|[\s'"‘])\//.test(line) ? '' : `${contentText(payload.tool_input?.command)} ${payload.cwd}`;
  const [spelt, name = ''] = SKILL_COPY.exec(`${line} ${start}`) ?? [];
  if (spelt === undefined) return undefined;
  const copy = resolve(payload.cwd, spelt.replace(/^~(?=\/)/, home));
  const listed = listingsIn(invocation).find(({ skill }) => isWithin(invocation.resolve(skill.file), copy))?.skill;
  const claude = isWithin(copy, projectDir) ? join(projectDir, '.claude') : claudeHomeOf(invocation);
  const original = listed?.folder === undefined ? join(claude, 'skills', name) : invocation.resolve(listed.folder);
  return existsSync(join(original, 'SKILL.md')) && !isWithin(realPathOf(original), copy) ? original : undefined;
}
