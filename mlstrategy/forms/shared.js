// What both forms need: building elements, and 95% intervals.

function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

function table(caption, headings, rows) {
  const row = ([first, ...rest]) =>
    make("tr", {}, make("th", { scope: "row" }, first), ...rest.map((cell) => make("td", {}, cell)));
  return make(
    "table",
    {},
    make("caption", {}, caption),
    make("thead", {}, make("tr", {}, ...headings.map((text) => make("th", { scope: "col" }, text)))),
    make("tbody", {}, ...rows.map(row)),
  );
}

// The text, above a dot and its interval on a scale from `from` to `to`, with a tick at zero.
function whisker(text, value, [low, high], [from, to]) {
  const at = (x) => (100 * (x - from)) / (to - from || 1);
  const marks = [
    make("span", { class: "zero", style: `left:${at(0)}%` }),
    make("span", { class: "range", style: `left:${at(low)}%;width:${at(high) - at(low)}%` }),
    make("span", { class: "dot", style: `left:${at(value)}%` }),
  ];
  return make("span", {}, text, make("span", { class: "whisker", "aria-hidden": "true" }, ...marks));
}

function wilsonInterval(rate, examples) {
  const z = 1.96;
  const pull = (z * z) / examples;
  const centre = (rate + pull / 2) / (1 + pull);
  const half = (z * Math.sqrt((rate * (1 - rate) + pull / 4) / examples)) / (1 + pull);
  return [Math.max(0, centre - half), Math.min(1, centre + half)];
}

// JupyterLab detaches and reattaches outputs as the notebook scrolls, so a form is built only once.
class BookForm extends HTMLElement {
  connectedCallback() {
    if (this.settings) return;
    this.settings = JSON.parse(this.dataset.settings);
    this.start();
    // The site's `book` comes from a deferred script. JupyterLab has none, and saves nothing.
    addEventListener("DOMContentLoaded", () => {
      if (typeof book !== "object" || !this.storageId) return;
      const saved = book.load(this.storageId);
      this.storage = book;
      if (saved) this.resume(saved);
    });
  }

  save(state) {
    this.storage?.save(this.storageId, state);
  }
}
