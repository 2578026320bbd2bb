import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { STATE_FOLDER } from '../model/protocol.ts';
import { settingsEnvironment } from './environment.ts';
import type { Invocation } from './invocation.ts';
import { OWNER_ONLY } from './state.ts';

const MAX_LOG_BYTES = 8 << 20;

export function isDebugging(invocation: Invocation): boolean {
  return (process.env.CC2CODEX_DEBUG ?? settingsEnvironment(invocation).CC2CODEX_DEBUG) === '1';
}

/** With `CC2CODEX_DEBUG=1`, appends one line of JSON to the log. */
export function debug(invocation: Invocation, record: object): void {
  if (!isDebugging(invocation)) return;
  const { codexHome, entry, payload } = invocation;
  const log = `${codexHome}/${STATE_FOLDER}/debug.log`;
  const line = { time: new Date(), session: payload.session_id, entry, event: payload.hook_event_name, ...record };
  try {
    mkdirSync(`${codexHome}/${STATE_FOLDER}`, { recursive: true, mode: 0o700 });
    appendFileSync(log, `${JSON.stringify(line)}\n`, OWNER_ONLY);
    if (statSync(log).size > MAX_LOG_BYTES) renameSync(log, `${log}.old`);
  } catch {
    // A log that cannot be written must not change what a hook decides.
  }
}
