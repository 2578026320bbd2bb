import type { NoteCatalog } from './definition.ts';

export const INSTRUCTION_NOTES = {} satisfies NoteCatalog;
