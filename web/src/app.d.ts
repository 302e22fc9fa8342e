export interface AppOptions {
  /** The address of the script that wasm-bindgen made of the program. */
  script: string | URL;
  /** The app fills it, at whatever size CSS gives it. */
  canvas: HTMLCanvasElement;
  /** What the program reads: paths to fetch from beside the page, or each path with its address or contents. */
  files?: string[] | Record<string, URL | string | Uint8Array>;
  /** Passes over WebGPU. */
  backend?: "WebGL2";
  /** Is called once the files have been read, and after each change, with why they do not load, if they do not. */
  onReload?(error?: string): void;
  /** Is called when the app quits or fails. */
  onEnd?(error?: Error): void;
}

export interface RunningApp {
  backend: "WebGPU" | "WebGL2";
  /** Changes a file, which the app reloads as if it had been saved. */
  setFile(path: string, contents: string | Uint8Array): void;
}

/** Runs a program that is built on vecmorph's app runner. It settles when the first frame has been drawn. */
export function runApp(options: AppOptions): Promise<RunningApp>;
