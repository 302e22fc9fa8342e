import "./vecmorph/src/vec-morph.js";
import { byId, choices, make, names } from "./dom.js";

/** These move by themselves, or follow the pointer. */
const ALIVE = ["spinner", "toggle"];

const mascot = byId("mascot");
mascot.ready.then(() => choices(byId("moods"), mascot.states, (state) => (mascot.state = state)));

// SVG needs the large module, so it waits until it is in sight.
const icons = choices(byId("icons"), ["menu", "close", "plus", "tick", "right", "down", "heart"], (name) => {
  byId("icon").src = `icons/${name}.svg`;
});
new IntersectionObserver(([entry], observer) => {
  if (!entry.isIntersecting) return;
  observer.disconnect();
  if (!byId("icon").src) icons[0].click();
}).observe(byId("icon"));

for (const name of (await names("shapes")).filter((name) => name !== "mascot")) {
  const motion = ALIVE.includes(name) ? {} : { play: "bounce", seconds: 2.5 };
  const shape = make("vec-morph", { src: `shapes/${name}.toml`, muted: true, ...motion });
  byId("gallery").append(make("figure", { className: "card" }, shape, make("a", { href: `playground.html#${name}` }, name)));
}
