import type { NoteCatalog } from './definition.ts';

export const SOURCE_NOTES = {} satisfies NoteCatalog;
