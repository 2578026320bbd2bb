// Preloaded into the CLI, so that a test of its progress does not depend on the machine's speed. CLOCK_STEP is the
// seconds that pass with each look at the clock.
let seconds = 0;
process.uptime = () => (seconds += Number(process.env.CLOCK_STEP));
