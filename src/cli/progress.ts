// The one line on a terminal's stderr that says what a slow run is doing.
import { onPulse } from '../base/pulse.ts';
import widthOf from '../report/terminal/width.ts';
import { visible } from '../report/text.ts';

/** A run that says something sooner shows no progress. */
const PATIENCE_S = 0.7;
const TIMER_MS = 200;
const ERASE_LINE = '\r\x1b[2K';

let place = '';
let step: string | undefined;
let shown = '';
/** By `process.uptime()`. */
let silentSince = 0;
let timer: NodeJS.Timeout | undefined;

/** Names the current step. One that `blocks` on the network gives no pulse, and is shown at once. */
export function progress(name: string, { blocks = false } = {}): void {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb' || process.env.CI) return;
  step = name;
  timer ??= setInterval(draw, TIMER_MS).unref();
  if (blocks) show(`${place}${name}… `);
  else draw();
}

/** Opens the line, in a run over several places. */
export function progressIn(name: string): void {
  place = name;
}

/** Makes room for output. `isSeen`: that goes to the terminal, and tells the person as much as this line would. */
export function hideProgress(isSeen: boolean): void {
  if (shown) process.stderr.write(ERASE_LINE);
  shown = '';
  if (isSeen) silentSince = process.uptime();
}

/** Nothing is drawn until the next step. */
export function endProgress(): void {
  step = undefined;
  hideProgress(true);
}

onPulse((name) => (name === undefined ? draw() : progress(name)));

function draw(): void {
  if (step === undefined) return;
  const seconds = process.uptime() - silentSince;
  if (shown || seconds >= PATIENCE_S) show(`${place}${step}… ${seconds >= 1 ? `${Math.floor(seconds)} s` : ''}`);
}

/** A line that wraps could not be erased, so it loses its start. */
function show(text: string): void {
  if (text === shown) return;
  shown = text;
  const characters = Array.from(visible(text));
  const room = Math.max(process.stderr.columns || Infinity, 2);
  while (widthOf(characters.join('')) >= room) characters.splice(0, 2, '…');
  process.stderr.write(ERASE_LINE + characters.join(''));
}
