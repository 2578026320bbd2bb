// The note above a skill's own text. It lets the model do, with no hook, what Claude does before the model reads it.
import { scalarText } from '../../base/json.ts';
import type { Skill } from '../../model/setup.ts';
import { glossaryLines } from '../../claude/rules/claude-tools.ts';
import { mappedModel } from '../agents/models.ts';
import type { Context } from '../converter.ts';
import { listField } from './fields.ts';
import type { Traits } from './traits.ts';

const SHELL_FORMS = 'A command in backticks after `!`, or in a code block marked `!`,';
const RUN_IT = 'with `CLAUDE_CODE_SESSION_ID=$CODEX_SESSION_ID` exported and each argument quoted. Stop if one fails.';
const SHELL_BINDINGS: Record<Traits['shellRunner'], string> = {
  runtime: `${SHELL_FORMS} stands for its output. If cc2codex gave the results, with this text or in this turn, use them and do not run it again. Otherwise run each first, ${RUN_IT}`,
  model: `${SHELL_FORMS} stands for its output. Run each first in PowerShell. Stop if one fails.`,
  nobody: `${SHELL_FORMS} is switched off here. Do not run it.`,
};

const GIT_BINDING =
  'Your sandbox may hold `.git` read-only. Ask to run a git command that changes it outside the sandbox.';

export function withPreface(text: string, bindings: string[]): string {
  if (bindings.length === 0) return text;
  const lines = bindings.map((binding) => `> - ${binding.replace(/[\r\n]+/g, ' ')}\n`);
  return `> The text after this note was written for Claude Code.\n${lines.join('')}\n${text}`;
}

export function templateBindings(traits: Traits): string[] {
  const bindings = argumentBindings(traits);
  if (traits.shell.length > 0) bindings.push(SHELL_BINDINGS[traits.shellRunner]);
  if (traits.namesCommands) bindings.push('A command `/name` is the skill `$name` here.');
  if (traits.fileMentions.length > 0) {
    bindings.push('Where `@path` names a file or folder, read it first, unless this turn already gives its contents.');
  }
  return bindings;
}

export function toolBindings({ claudeTools, tiers, gitWrites }: Traits, context: Context): string[] {
  const models = tiers.map((tier) => {
    const model = mappedModel(tier, context);
    return `Where it asks for a subagent on ${tier}, spawn one ${model ? `with \`model\` \`${model}\`` : 'and set no `model`'}.`;
  });
  return [...glossaryLines(claudeTools), ...models, ...(gitWrites.length > 0 ? [GIT_BINDING] : [])];
}

/** For a skill that has no role of its own, which would settle both. */
export function frontmatterBindings({ frontmatter }: Skill): string[] {
  const bindings: string[] = [];
  if (frontmatter.context === 'fork') {
    const agent = scalarText(frontmatter.agent);
    const role = agent === undefined ? '' : ` (\`agent_type\` \`${agent}\`, if there is one)`;
    bindings.push(
      `Unless you are a subagent, hand the whole text to a new one${role} with no history, and report its result.`,
    );
  }
  const disallowed = listField(frontmatter['disallowed-tools']);
  if (disallowed.length > 0) bindings.push(`While you follow it, do nothing that would need ${code(disallowed)}.`);
  return bindings;
}

function argumentBindings({ placeholders }: Traits): string[] {
  if (placeholders.length === 0) return [];
  const whole = placeholders.some(({ index }) => index === undefined);
  const single = placeholders
    .flatMap(({ token, index }) => (index === undefined ? [] : { token, index }))
    .sort((a, b) => a.index - b.index);
  const words = single.map(({ token, index }) => `\`${token}\` is word ${index + 1}`);
  const missing = placeholders.some(({ isNamed }) => isNamed) ? 'a name is empty and a number' : 'it';
  return [
    ...(whole
      ? [
          "`$ARGUMENTS` stands for all that the user typed after this skill's name, which may be nothing. If you chose the skill yourself, it is what you chose it for.",
        ]
      : []),
    ...(words.length > 0
      ? [
          `Of the words typed after this skill's name, where quotes make one word, ${words.join(', ')}. Without that word, ${missing} stays as written; so do \`\\$\`, \`\${…}\`, amounts with decimals and the fields of a plain awk \`print\`.`,
        ]
      : []),
  ];
}

function code(names: string[]): string {
  return names.map((name) => `\`${name}\``).join(', ');
}
