// Runs the app that the page's canvas names, with buttons that stand in for a keyboard.

import { runApp } from "./vecmorph/src/app.js";
import { byId } from "./dom.js";

const [canvas, status] = [byId("canvas"), byId("status")];

for (const button of document.querySelectorAll("[data-key]")) {
  const code = button.dataset.key;
  const key = code === "Space" ? " " : code.replace(/^Key(.)/, (_, letter) => letter.toLowerCase());
  const send = (type) => canvas.dispatchEvent(new KeyboardEvent(type, { code, key, cancelable: true }));
  button.onpointerdown = (event) => {
    event.preventDefault();
    button.setPointerCapture(event.pointerId);
    canvas.focus({ preventScroll: true });
    send("keydown");
  };
  button.onlostpointercapture = () => send("keyup");
  button.onmousedown = button.oncontextmenu = (event) => event.preventDefault();
}

const stopped = (error) => (status.textContent = error?.message ?? "It has quit. Reload the page to start again.");
runApp({ script: `apps/${canvas.dataset.app}.js`, canvas, onEnd: stopped }).then((app) => {
  status.textContent = `Drawn with ${app.backend}.`;
  canvas.focus({ preventScroll: true });
}, stopped);
