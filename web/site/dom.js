export const byId = (id) => document.getElementById(id);

/** An element with some properties. Children that are strings stay text. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** The names of the built-in files in one folder. */
export async function names(folder) {
  return (await (await fetch(`${folder}/index.txt`)).text()).split("\n").filter(Boolean);
}

/** Buttons of which one at a time is pressed. */
export function choices(row, labels, choose) {
  const buttons = labels.map((label) => make("button", { ariaPressed: "false" }, label));
  for (const button of buttons) {
    button.onclick = () => {
      buttons.forEach((other) => (other.ariaPressed = String(other === button)));
      choose(button.textContent);
    };
  }
  row.replaceChildren(...buttons);
  return buttons;
}
