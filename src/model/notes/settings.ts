import type { NoteCatalog } from './definition.ts';

export const SETTING_NOTES = {} satisfies NoteCatalog;
