// A scope as its owner keeps it after `eject`. It lies where the other targets put it, but nothing says "generated",
// each instruction is a plain file, and the table is the source: people edit it, and it follows no settings.
import { posix } from 'node:path';
import { unique } from '../base/collections.ts';
import type { AgentsMdText, ConvertedScope, RenderedScope } from '../model/converted.ts';
import { isClaudeFile } from '../model/ejection.ts';
import type { Layout, OutputPath } from '../model/layout.ts';
import { roleOf, type FileOutput, type Output } from '../model/output.ts';
import type { TableInstruction } from '../model/table/instructions.ts';
import type { TableParts } from '../model/table/table.ts';
import type { Target } from '../model/target.ts';
import { itemFiles } from './files.ts';
import { lastingMarks, type ToolSite } from './marks.ts';
import { tableFile, tableOf } from './table.ts';

/** For people who no longer have cc2codex or its manual. */
const README = `# Hooks, rules and instructions

Codex starts \`runtime.mjs\` for each hook event, and that does what \`table.json\` says. Edit the table and the files that it
names: the next tool call sees the change, and Codex asks for no new trust. Leave our entries in \`hooks.json\` as they are,
since Codex ties its trust to their text. While the table is not valid JSON, tool calls are refused.

| List | A row |
| --- | --- |
| \`permissions\` | \`{ "list": "deny", "rule": "Bash(git push:*)" }\`. The list is \`deny\` or \`ask\`. An \`allow\` row only lets a skill run its inline shell |
| \`hooks\` | \`{ "id": "format", "event": "PostToolUse", "matcher": "Edit", "handler": { "type": "command", "command": "npm run format" } }\` |
| \`instructions\` | \`{ "file": ".codex/instructions/api.md", "paths": ["src/api/**"] }\`. Without \`paths\` or \`folder\` it always applies |
| \`agents\` | \`{ "name": "reviewer", "tools": ["Read", "Grep"] }\` |
| \`grants\` | \`{ "rules": ["Bash(npm test:*)"] }\`. Codex's approval question is answered for these. It counts only in a personal table |

Rules, matchers, and what a hook reads and answers are as in Claude Code. Each hook needs an \`id\` of its own, and runs only
if \`hooks.json\` has an entry for its event. A guard whose \`scripts\` are gone refuses the calls that it matches. When you
change an inline shell command in a skill, change it under \`skills\` too.
`;

/** `base` is the target that `apply` gives the scope. */
export function ejectedTarget(base: Target, site: ToolSite): Target {
  return {
    ...base,
    render: (converted) => handedOver(converted, base),
    finish(converted, described) {
      const outputs = described.filter((output) => !['report', 'options'].includes(roleOf(output)));
      if (!base.isShared) return base.finish?.(converted, outputs) ?? { outputs, hints: [] };
      return {
        outputs: [...outputs, ...lastingMarks({ ...site, outputs, converted, layout: base.layout })],
        hints: [],
      };
    },
  };
}

function handedOver(converted: ConvertedScope, base: Target): RenderedScope {
  const { layout } = base;
  const files = instructionFiles(converted.table, base);
  const rendered = base.render({
    ...converted,
    // Codex's own rules would overrule an edit of the table.
    prefixRules: [],
    agentsMd: converted.agentsMd && ownAgentsMd(converted.agentsMd, converted, files),
  });
  const hasTable = rendered.outputs.some(({ path }) => path === layout.table);
  const table = hasTable ? ownTable(rendered, files) : {};
  // An edit may add a guard, so the table must not say that it has none.
  const stored = { ...tableOf({ ...rendered, table }), isUnguarded: undefined };
  const own = [
    ...itemFiles(converted, base, []),
    ...(hasTable ? [tableFile(stored, layout), readmeIn(layout), ...files.values()] : []),
  ];
  const replaced = new Set(own.map(({ path }) => path));
  const outputs: Output[] = [...own, ...rendered.outputs.filter(({ path }) => !replaced.has(path))];
  return { ...rendered, table, outputs };
}

function readmeIn({ own, isShared }: Layout): FileOutput {
  return { type: 'file', role: 'handOver', path: `${own}/README.md`, content: README, isPrivate: !isShared };
}

/** By its source path, a file for each of Claude's instruction files whose text is in the table. */
function instructionFiles(
  { instructions = [] }: TableParts,
  { layout, hasOwnConfig }: Target,
): Map<string, FileOutput> {
  const folder: OutputPath = `${hasOwnConfig ? posix.dirname(layout.config) : layout.own}/instructions`;
  const files = new Map<string, FileOutput>();
  const taken = new Set<string>();
  for (const { file, lines } of instructions) {
    if (file === undefined || !lines || files.has(file) || !isClaudeFile(file)) continue;
    const stem = posix
      .normalize(file)
      .replace(/^(~|\.\.)?\/+|(\.\.|\.claude)\/|\.md$/g, '')
      .replace(/\/CLAUDE$/, '')
      .replace('CLAUDE', 'main');
    let name = stem;
    for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${stem}-${count}`;
    taken.add(name.toLowerCase());
    const [path, content] = [`${folder}/${name}.md`, `${lines.join('\n')}\n`];
    files.set(file, { type: 'file', role: 'instruction', path, content, isPrivate: !layout.isShared });
  }
  return files;
}

/** It names no file that is to go. An import keeps its heading, by which the model ties it to its `@path`. */
function ownAgentsMd(
  { sections, later, paragraphs }: AgentsMdText,
  { setup }: ConvertedScope,
  files: Map<string, FileOutput>,
): AgentsMdText {
  const realPaths = new Map(setup.instructions.map(({ source, realPath }) => [source.path, realPath]));
  return {
    sections: sections.map(({ file = '', text }) => (isClaudeFile(file) ? { text } : { file, text })),
    later: later.map(({ file, reach }) => {
      const real = realPaths.get(file) ?? file;
      return { file: files.get(real)?.path ?? real, reach };
    }),
    paragraphs,
  };
}

/** Instructions are read from their files. The allow rules grant nothing here, and are there so that none is lost. */
function ownTable({ table, setup }: RenderedScope, files: Map<string, FileOutput>): TableParts {
  const readInPlace = (row: TableInstruction): TableInstruction =>
    row.file === undefined ? row : { ...row, file: files.get(row.file)?.path ?? row.file, lines: undefined };
  const isAllowed = ({ list }: { list: string }): boolean => list === 'allow';
  const allowed = unique(setup.permissions.filter(isAllowed).map(({ rule }) => rule));
  return {
    ...table,
    instructions: table.instructions?.map(readInPlace),
    permissions: [
      ...(table.permissions ?? []).filter((row) => !isAllowed(row)),
      ...allowed.map((rule) => ({ list: 'allow' as const, rule })),
    ],
  };
}
