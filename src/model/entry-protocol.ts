// What the hook entries, runtime/hook.sh and the runtime agree on.

/** Tells the runtime what started it: `sh` is hook.sh. */
export const ENTRY_VARIABLE = 'CC2CODEX_ENTRY';

/** A refusal, which the entry turns into Codex's exit 2. A shell gives 2 for a syntax error too, so ours differs. */
export const REFUSAL_CODE = 77;
