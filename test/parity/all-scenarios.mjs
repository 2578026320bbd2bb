import { readdirSync } from 'node:fs';

const folder = new URL('scenarios/', import.meta.url);
const files = await Promise.all(readdirSync(folder).map((name) => import(new URL(name, folder).href)));

/** Pairs of a name and a scenario. */
export const SCENARIOS = files.flatMap((file) => Object.entries(file.default));
