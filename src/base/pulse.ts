// Synchronous work lets no timer run, so its loops give a sign of life. Only a CLI on a terminal listens.

let listener: ((step?: string) => void) | undefined;

/** `step` names what is being done from now on. */
export function pulse(step?: string): void {
  listener?.(step);
}

export function onPulse(next: typeof listener): void {
  listener = next;
}
