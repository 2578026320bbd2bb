import type { NoteCatalog } from './definition.ts';

export const PERMISSION_NOTES = {} satisfies NoteCatalog;
