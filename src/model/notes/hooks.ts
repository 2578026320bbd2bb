import type { NoteCatalog } from './definition.ts';

export const HOOK_NOTES = {} satisfies NoteCatalog;
