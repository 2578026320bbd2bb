import type { NoteCatalog } from './definition.ts';

export const PLUGIN_NOTES = {} satisfies NoteCatalog;
