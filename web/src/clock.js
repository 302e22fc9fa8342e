// One animation frame, and one set of listeners, for all the elements on a page.

/** After a longer stall, such as a hidden tab's, motion has simply paused. */
const LONGEST_STEP_SECONDS = 0.25;
const POINTER_EVENTS = ["pointermove", "pointerdown", "pointerup", "pointercancel", "pointerout", "scroll"];

const awake = new Set();
const followers = new Set();
let lastFrame;
let isRequested = false;

/** Where the pointer is in the viewport, or NaN. */
export const pointer = { x: NaN, y: NaN, isDown: false };

function frame(now) {
  const seconds = Math.min((now - (lastFrame ?? now)) / 1000, LONGEST_STEP_SECONDS);
  const steps = [...awake];
  awake.clear();
  for (const step of steps) if (step(seconds)) awake.add(step);
  isRequested = awake.size > 0;
  lastFrame = isRequested ? now : undefined;
  if (isRequested) requestAnimationFrame(frame);
}

/** Calls `step` in every frame with the seconds since the last, until it returns false. */
export function wake(step) {
  awake.add(step);
  if (!isRequested) requestAnimationFrame(frame);
  isRequested = true;
}

function onPointer(event) {
  if (event.type !== "scroll") {
    const hasLeft = event.type === "pointercancel" || (event.type === "pointerout" && !event.relatedTarget);
    [pointer.x, pointer.y] = hasLeft ? [NaN, NaN] : [event.clientX, event.clientY];
    pointer.isDown = !hasLeft && (event.buttons & 1) === 1;
  }
  // Not left for the next frame, which would miss a quick click.
  followers.forEach((follow) => follow());
}

/** Calls `follow` whenever the pointer changes, for as long as `isWanted`. */
export function followPointer(follow, isWanted) {
  followers[isWanted ? "add" : "delete"](follow);
  for (const type of POINTER_EVENTS) {
    window[followers.size ? "addEventListener" : "removeEventListener"](type, onPointer, { capture: true, passive: true });
  }
}
