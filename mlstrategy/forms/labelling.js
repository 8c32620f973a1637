// The form in which the reader labels frames, and is then scored beside the simulated labellers.

const ANSWERS = ["No bird", "Bird"];
const KEYS = { b: 1, arrowleft: 1, n: 0, arrowright: 0 };

const percent = (x, digits = 0) => `${(100 * x).toFixed(digits)}%`;

function picture(hex, label) {
  const greys = hex.match(/../g).map((byte) => parseInt(byte, 16));
  const side = Math.sqrt(greys.length);
  const canvas = make("canvas", { width: side, height: side, role: "img", "aria-label": label });
  const pixels = Uint8ClampedArray.from(greys.flatMap((grey) => [grey, grey, grey, 255]));
  canvas.getContext("2d").putImageData(new ImageData(pixels, side), 0, 0);
  return canvas;
}

class LabellingForm extends BookForm {
  start() {
    const button = (text, click) => make("button", { type: "button", click }, text);
    this.answers = [];
    this.status = make("p", { class: "headline", role: "status", tabindex: -1 });
    this.stage = make("div", { class: "stage" });
    this.bird = button("Bird", () => this.answer(1));
    this.question = make(
      "div",
      { class: "asking", tabindex: -1, keydown: (event) => this.press(event) },
      this.stage,
      make(
        "div",
        { class: "buttons" },
        this.bird,
        button("No bird", () => this.answer(0)),
        button("Undo", () => this.undo()),
      ),
      make("small", {}, "Keys, once the picture or a button is selected: B or ←, N or →, U to undo."),
    );
    this.result = make("div", { class: "result" });
    this.skip = button("Skip to the results", () => this.finish());
    this.again = button("Start again", () => this.askAfter([]));
    this.back = button("Back to the frames", () => this.askAfter(this.answers));
    const footer = make("div", { class: "buttons" }, this.skip, this.back, this.again);
    this.replaceChildren(this.status, this.question, this.result, footer);
    this.ask();
  }

  // A new edition may show other frames, to which the old answers would not apply.
  get storageId() {
    return `labelling-${this.settings.frames.map((frame) => frame[0]).join("")}`;
  }

  resume(saved) {
    this.answers = saved.answers;
    if (saved.finished) this.score();
    else this.ask();
  }

  press(event) {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (!Object.hasOwn(KEYS, key) && key !== "u") return;
    // Otherwise an arrow key would also scroll the page.
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return;
    if (key === "u") this.undo();
    else this.answer(KEYS[key]);
  }

  answer(label) {
    this.answers.push(label);
    if (this.answers.length < this.settings.labels.length) this.ask();
    else this.finish();
  }

  undo() {
    this.answers.pop();
    this.ask();
  }

  askAfter(answers) {
    this.answers = answers;
    this.ask();
    this.bird.focus();
  }

  showResults(finished) {
    this.question.hidden = this.skip.hidden = finished;
    this.result.hidden = this.again.hidden = !finished;
    this.back.hidden = !finished || this.answers.length === this.settings.labels.length;
    this.save({ answers: this.answers, finished });
  }

  ask() {
    const { frames } = this.settings;
    const done = this.answers.length;
    this.showResults(false);
    this.status.textContent = `Frame ${done + 1} of ${frames.length}. Is there a bird?`;
    this.stage.replaceChildren(picture(frames[done], `Camera frame ${done + 1}`));
  }

  finish() {
    this.score();
    this.status.focus();
  }

  score() {
    const { frames, labels, rivals, total } = this.settings;
    const done = this.answers.length;
    const wrong = [...this.answers.keys()].filter((i) => this.answers[i] !== labels[i]);
    const scores = rivals.map((rival) => ({ ...rival, seen: labels.length }));
    if (done) scores.unshift({ name: "You", mistakes: wrong.length, seen: done });
    for (const score of scores) {
      score.interval = wilsonInterval(score.mistakes / score.seen, score.seen);
    }
    const span = [0, Math.max(...scores.map((score) => score.interval[1]))];
    const range = ({ interval }) => interval.map((end) => percent(end)).join(" to ");
    const row = (score) => {
      const text = `${score.mistakes} of ${score.seen} (${range(score)})`;
      const longRun = "longRun" in score ? percent(score.longRun, 1) : "unknown";
      return [score.name, whisker(text, score.mistakes / score.seen, score.interval, span), longRun];
    };
    const mistake = (i) => {
      const label = `Frame ${i + 1}, which you got wrong`;
      return make("div", {}, picture(frames[i], label), make("small", {}, ANSWERS[labels[i]]));
    };
    this.status.textContent = done
      ? `You got ${wrong.length} of ${done} wrong: an error of ${percent(wrong.length / done, 1)}, ` +
        `with a 95% interval of ${range(scores[0])}.`
      : "The results, without yours.";
    this.result.replaceChildren(
      table(
        "Mistakes on these frames, and each labeller's error in the long run.",
        ["Labeller", "Wrong (95% interval)", `On ${total.toLocaleString("en-GB")} frames`],
        scores.map(row),
      ),
      make("p", {}, wrong.length ? "The frames that you got wrong, with their true labels:" : ""),
      make("div", { class: "mistakes" }, ...wrong.map(mistake)),
    );
    this.showResults(true);
  }
}

customElements.define("labelling-form", LabellingForm);
