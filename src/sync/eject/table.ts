// The table and the instruction files that people edit after `eject`. Pure.
import { posix } from 'node:path';
import { mapTexts, type Json } from '../../base/json.ts';
import type { OutputPath } from '../../model/layout.ts';
import type { Instruction } from '../../model/setup.ts';
import type { TableParts, Table } from '../../model/table/table.ts';
import type { TableInstruction } from '../../model/table/instructions.ts';
import { isClaudeFile } from './moves.ts';

/** By each instruction's source path, the file in `folder` that takes its text. */
export function instructionFiles(
  table: TableParts,
  instructions: Instruction[],
  folder: OutputPath,
): Map<string, { path: OutputPath; text: string }> {
  const rows = [...(table.instructions ?? []), ...(table.worktreeInstructions ?? [])];
  const files = new Map<string, { path: OutputPath; text: string }>();
  const taken = new Set<string>();
  for (const { file, lines } of rows) {
    if (file === undefined || files.has(file) || !isClaudeFile(file)) continue;
    const stem = posix
      .normalize(file)
      .replace(/^(~|\.\.)?\/+|(\.\.|\.claude)\/|\.md$/g, '')
      .replace(/\/CLAUDE$/, '')
      .replace('CLAUDE', 'main');
    let name = stem;
    for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${stem}-${count}`;
    taken.add(name.toLowerCase());
    const text = lines?.join('\n') ?? instructions.find(({ realPath }) => realPath === file)?.text ?? '';
    files.set(file, { path: `${folder}/${name}.md`, text: `${text.trimEnd()}\n` });
  }
  return files;
}

/** It follows nothing of Claude's, and holds nothing that an edit would leave wrong. */
export function ejectedTable(table: Table, files: Map<string, OutputPath>, repoint: (text: string) => string): Table {
  const { follows: _follows, isUnguarded: _isUnguarded, instructions, worktreeInstructions, skills, ...rest } = table;
  const readInPlace = (row: TableInstruction): TableInstruction =>
    row.file === undefined ? row : { ...row, file: files.get(row.file) ?? row.file, lines: undefined };
  const moved = mapTexts(rest as unknown as Json, repoint) as unknown as Table;
  return {
    ...moved,
    instructions: instructions?.map(readInPlace),
    worktreeInstructions: worktreeInstructions?.map(readInPlace),
    // A skill's commands must stay as its text has them.
    skills: skills?.map((skill) => ({ ...skill, folder: skill.folder && repoint(skill.folder) })),
  };
}
