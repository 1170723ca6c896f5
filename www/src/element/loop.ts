/** One frame loop for every element. It stops when none is on screen, and browsers stop it in a hidden tab. */

type Tick = (seconds: number) => void;

/** Each is given the time since it last ran, and so nothing for the time that it spent away. */
const ticks = new Map<Tick, number | undefined>();
let isScheduled = false;

function schedule(): void {
  if (isScheduled || ticks.size === 0 || document.hidden) return;
  isScheduled = true;
  requestAnimationFrame(frame);
}

function frame(now: number): void {
  isScheduled = false;
  schedule();
  // Whoever goes first has the idle device, so they take turns.
  const [first] = ticks.keys();
  for (const [tick, last] of [...ticks]) {
    if (!ticks.has(tick)) continue;
    if (tick === first) ticks.delete(tick);
    ticks.set(tick, now);
    tick((now - (last ?? now)) / 1000);
  }
}

export function setTicking(tick: Tick, isWanted: boolean): void {
  if (!isWanted) ticks.delete(tick);
  else if (!ticks.has(tick)) ticks.set(tick, undefined);
  document.addEventListener("visibilitychange", schedule);
  schedule();
}
