// A bundle is published, so it is searched for what must not be.
import { posix } from 'node:path';
import { note } from '../../model/notes/index.ts';
import type { ScopeSetup, TreeFile } from '../../model/setup.ts';
import { maskTokens } from '../../model/tokens.ts';

const SECRET_NAME = /^(?:\.env\.(?!.*(?:example|sample|template|dist|defaults)$).+|\.envrc|\.netrc|\.pypirc)$/;
const SECRET_TEXT = /^-----BEGIN [A-Z ]*PRIVATE KEY-----\r?\n|^\S*:_(?:authToken|password|auth) ?= ?(?!\$)\S/m;

/** A plugin's folder may lack the `.gitignore` that would keep these out. */
export function isSecret({ path, bytes }: TreeFile): boolean {
  const name = posix.basename(path);
  const mayHoldKey = /^id_\w+$|\.(?:pem|key|npmrc)$/.test(name);
  return SECRET_NAME.test(name) || (mayHoldKey && SECRET_TEXT.test(new TextDecoder().decode(bytes)));
}

/** The plugin needs its servers and hooks, so a token in one gets a warning and stays. */
export function noteTokens({ servers, hooks }: ScopeSetup): void {
  for (const item of [...servers, ...hooks]) {
    const text = JSON.stringify('transport' in item ? item.transport : item.handler);
    if (maskTokens(text) !== text) item.notes.push(note('bundle-holds-token'));
  }
}
