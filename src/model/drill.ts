// What `verify` and the runtime agree on for the drill.

/** The name of the scripted model. In its conversations the runtime refuses everything, and runs nothing. */
export const DRILL_MODEL = 'cc2codex-drill';
export const DRILL_REFUSAL = 'cc2codex refuses this as a drill';
