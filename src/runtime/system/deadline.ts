const STEP_MS = 100;

/**
 * Calls `act` after that time, and returns what calls it off. Time does not count while another event keeps this
 * process busy: a guard could neither get its input nor be heard then, and one that times out lets its call pass.
 */
export function afterDeadline(timeoutMs: number, act: () => void): () => void {
  let timer: NodeJS.Timeout;
  const wait = (left: number): void => {
    const [step, start] = [Math.min(left, STEP_MS), performance.now()];
    timer = setTimeout(() => {
      const passed = performance.now() - start;
      const rest = left - (passed > step + STEP_MS ? 0 : Math.max(passed, step));
      if (rest > 0) wait(rest);
      else act();
    }, step);
  };
  wait(timeoutMs);
  return () => clearTimeout(timer);
}
