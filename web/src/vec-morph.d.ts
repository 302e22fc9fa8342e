/** Plays a shape, a Lottie file, or the morph between SVG files. Importing this defines `<vec-morph>`. */
export class VecMorphElement extends HTMLElement {
  /** The address of a file, or several with spaces between them, to join. An icon morphs to a new one. */
  src: string;
  /** Its accessible name. An empty attribute marks it as decoration. */
  alt: string;
  /** The state that it was last sent to. */
  state: string;
  /** Makes `t` run by itself. */
  play: "" | "once" | "loop" | "bounce";
  /** Makes `t` follow the pointer. */
  follow: "" | "hover" | "press" | "toggle" | "pointer.x" | "pointer.y";
  /** How long `t` takes, and how long a change of icon does. */
  seconds: number | undefined;
  paused: boolean;
  muted: boolean;
  /** The first parameter, from 0 to 1. */
  t: number;
  /** Each parameter's present value, from 0 to 1. One that is set moves by its spring. */
  parameters: Record<string, number>;
  /** The names of its states, once it has loaded. */
  readonly states: string[];
  /** Settles when the present `src` has loaded, or has failed to. */
  readonly ready: Promise<void>;
  /** Paints a group a CSS colour. */
  recolor(group: string, color: string): void;

  addEventListener(type: "load", listener: (event: CustomEvent<{ warnings: string[] }>) => void, options?: boolean | AddEventListenerOptions): void;
  addEventListener<K extends keyof HTMLElementEventMap>(type: K, listener: (event: HTMLElementEventMap[K]) => void, options?: boolean | AddEventListenerOptions): void;
  addEventListener(type: string, listener: EventListenerOrEventListenerObject, options?: boolean | AddEventListenerOptions): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "vec-morph": VecMorphElement;
  }
}
