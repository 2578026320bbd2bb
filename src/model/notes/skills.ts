import type { NoteCatalog } from './definition.ts';

export const SKILL_NOTES = {} satisfies NoteCatalog;
