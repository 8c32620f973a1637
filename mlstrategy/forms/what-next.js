// The form on "What should I try next?".

const SCALES = {
  "errors in per cent": { unit: 100, accuracy: false },
  "errors as fractions": { unit: 1, accuracy: false },
  "accuracies in per cent": { unit: 100, accuracy: true },
  "accuracies as fractions": { unit: 1, accuracy: true },
};
const EXAMPLE = { human: ["1%", "2,000"], train: ["8%", "50,000"], dev: ["10%", "5,000"] };
const REQUIRED = ["train", "dev"];

const points = (x) =>
  (100 * x).toLocaleString("en-GB", { maximumSignificantDigits: 3 }).replace("-", "−");

class WhatNextForm extends BookForm {
  storageId = "what-next";

  start() {
    this.numbers = new TypedNumbers(this.settings.numbers);
    const options = Object.keys(SCALES).map((name) => make("option", {}, name));
    this.scale = make("select", { name: "scale" }, ...options);
    this.foreign = make("input", { type: "checkbox", name: "foreign" });
    this.result = make("div", { class: "result" });
    this.status = make("p", { class: "headline", role: "status" });
    this.rows = Object.entries(this.settings.rungs).map(([name, title]) => this.row(name, title));
    const button = (text, click) => make("button", { type: "button", click }, text);
    this.replaceChildren(
      make("label", {}, "My scores are ", this.scale),
      ...this.rows.map((row) => row.element),
      make("label", {}, this.foreign, " Train and dev come from different sources"),
      make(
        "div",
        { class: "buttons" },
        button("Clear", () => this.fill({})),
        button("Show an example", () => this.fill(EXAMPLE)),
      ),
      this.status,
      this.result,
    );
    this.addEventListener("input", () => this.update());
    this.fill(EXAMPLE);
  }

  row(name, title) {
    const input = (part, label) =>
      make("input", { type: "text", name: `${name}-${part}`, "aria-label": `${title}: ${label}` });
    const [score, size] = [input("score", "score"), input("size", "set size")];
    for (const field of [score, size]) Object.assign(field, { autocomplete: "off", maxLength: 40 });
    score.placeholder = REQUIRED.includes(name) ? "score" : "optional";
    size.placeholder = "set size";
    const message = make("span", { class: "message", "aria-live": "polite" });
    const element = make("div", { class: "rung" }, make("b", {}, title), score, "on", size, message);
    return { name, score, size, message, element };
  }

  resume({ values, scale, foreign }) {
    this.fill(values, scale, foreign);
  }

  fill(values, scale = 0, foreign = false) {
    this.scale.selectedIndex = scale;
    this.foreign.checked = foreign;
    for (const row of this.rows) [row.score.value, row.size.value] = values[row.name] ?? ["", ""];
    this.update();
  }

  // A row's measurement; null if it has no score; undefined, with a message, if it is unreadable.
  read({ name, score, size, message }) {
    const { unit, accuracy } = SCALES[this.scale.value];
    message.textContent = "";
    for (const field of [score, size]) field.removeAttribute("aria-invalid");
    if (!score.value.trim()) return null;
    let field = score;
    try {
      const { rate, examples: counted, bare } = this.numbers.rate(score.value, unit);
      field = size;
      const examples = size.value.trim() ? this.numbers.size(size.value) : counted;
      if (counted !== null && counted !== examples) {
        throw new Unreadable(`The score is out of ${counted}, but the size says ${examples}.`);
      }
      return { name, error: accuracy ? 1 - rate : rate, examples, rate, bare };
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      field.setAttribute("aria-invalid", "true");
      message.textContent = error.message;
    }
  }

  update() {
    const values = Object.fromEntries(this.rows.map((row) => [row.name, [row.score.value, row.size.value]]));
    this.save({ values, scale: this.scale.selectedIndex, foreign: this.foreign.checked });
    const read = this.rows.map((row) => this.read(row));
    const measured = read.filter(Boolean);
    this.diagnosis = null;
    this.result.replaceChildren();
    if (read.includes(undefined)) {
      this.status.textContent = "Correct the marked box to see a diagnosis.";
    } else if (!REQUIRED.every((name) => measured.some((rung) => rung.name === name))) {
      this.status.textContent = "Type at least a train score and a dev score.";
    } else {
      this.diagnosis = diagnose(measured, !this.foreign.checked, this.settings);
      this.report(this.diagnosis, this.doubtsAboutScale(measured));
    }
  }

  doubtsAboutScale(measured) {
    const doubts = [];
    if (SCALES[this.scale.value].unit === 100 && measured.some((m) => m.bare && m.rate < 0.01)) {
      if (measured.every((m) => !m.bare || m.rate <= 0.01)) {
        doubts.push("0.1 is read as 0.1%. If you meant 10%, choose fractions at the top.");
      }
    }
    if (measured.every((m) => m.error > 0.5)) {
      doubts.push("Every error is over 50%. Check the choice of errors or accuracies at the top.");
    }
    return doubts;
  }

  report({ ladder, gaps, problem, cautions }, doubts) {
    const { rungs, headlines, remedies } = this.settings;
    const span = [Math.min(0, ...gaps.map((g) => g.low)), Math.max(0, ...gaps.map((g) => g.high))];
    const range = ({ low, high }) => (low === high ? "" : ` (${points(low)} to ${points(high)})`);
    const note = (kind) => (text) => make("p", { class: `note ${kind}` }, text);
    this.status.textContent = headlines[problem];
    this.result.append(
      ...doubts.map(note("doubt")),
      make("ul", {}, ...remedies[problem].map((remedy) => make("li", {}, remedy))),
      ...cautions.map((caution) => this.settings.cautions[caution]).map(note("caution")),
      table(
        "The gaps. An interval that crosses the tick at zero could be noise.",
        ["Gap", "Points (95% interval)"],
        gaps.map((gap) => [
          make("span", {}, gap.name, make("small", {}, `${rungs[gap.start]} → ${rungs[gap.end]}`)),
          whisker(points(gap.size) + range(gap), gap.size, [gap.low, gap.high], span),
        ]),
      ),
      table(
        "Your numbers, as they were read.",
        ["Set", "Error (95% interval)", "Examples"],
        ladder.map((rung) => [
          rungs[rung.name],
          `${points(rung.error)}%${range(rung)}`,
          rung.examples?.toLocaleString("en-GB") ?? "not given",
        ]),
      ),
    );
  }
}

customElements.define("what-next-form", WhatNextForm);
