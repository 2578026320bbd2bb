export { firstUnchecked, hasForLoop } from './checkable.ts';
export { parseCommandLine, readingsOf, type Dialect } from './dialects.ts';
export { filesOf, type Access, type FileUse } from './files.ts';
export { linesShown, type LineRange } from './lines.ts';
export {
  changesNoFile,
  onlyLooks,
  pipelineFrom,
  plainLooks,
  READING_PROGRAMS,
  readsOrSearches,
  showsLines,
} from './looking.ts';
export { programOf } from './options.ts';
export { parseShell } from './parse.ts';
export { cmdletName } from './powershell/cmdlets.ts';
export { knownInput, knownOutput } from './printed.ts';
export { quoteForShell } from './quote.ts';
export { isExit1AnAnswer, isReadOnly } from './read-only.ts';
export { literalWord, type ShellCommand, type ShellScript, type ShellWord } from './script.ts';
export { searchOf, type Search } from './searches.ts';
export { layersOf, unwrapped } from './wrappers.ts';
export { textChangesOf, type TextChange } from './writes.ts';
