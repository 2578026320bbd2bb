export { filesOf, type Access, type FileUse } from './files.ts';
export { programOf } from './options.ts';
export { parseShell } from './parse.ts';
export { quoteForShell } from './quote.ts';
export { isReadOnly } from './read-only.ts';
export type { ShellCommand, ShellScript, ShellWord } from './script.ts';
export { knownInput, layersOf, unwrapped } from './wrappers.ts';
