// The form in which the reader tags mistakes with categories of their own, and sees the tally.

const MOST_CATEGORIES = 12;

const whole = (x) => Math.round(100 * x);

class TaggingForm extends BookForm {
  start() {
    const button = (text, click) => make("button", { type: "button", click }, text);
    // A category is {name, tagged: [positions]}. `read` counts the mistakes that the tally covers.
    this.work = { categories: [], at: 0, read: 0 };
    this.status = make("p", { role: "status" });
    this.choices = make("div", { role: "group", "aria-label": "Categories" });
    this.name = make("input", { type: "text", maxlength: 40, size: 18 });
    this.name.addEventListener("keydown", (event) => event.key === "Enter" && this.add());
    this.note = make("small", { role: "alert" });
    this.result = make("div", { class: "result" });
    this.replaceChildren(
      this.status,
      this.choices,
      make("label", {}, make("small", {}, "A new category for this mistake"), this.name),
      this.note,
      make(
        "div",
        { class: "buttons" },
        button("Add category", () => this.add()),
        button("Back", () => this.move(-1)),
        button("Next", () => this.move(1)),
      ),
      this.result,
    );
    this.draw();
  }

  get storageId() {
    return `tagging-${this.settings.edition}`;
  }

  resume(saved) {
    this.work = saved;
    this.draw();
  }

  add() {
    const name = this.name.value.trim();
    if (!name) return this.name.focus();
    const { categories } = this.work;
    const known = categories.find((each) => each.name.toLowerCase() === name.toLowerCase());
    if (!known && categories.length === MOST_CATEGORIES) {
      this.note.textContent = `There is room for ${MOST_CATEGORIES} categories. Use a broader one.`;
      return;
    }
    if (!known) categories.push({ name, tagged: [] });
    this.name.value = "";
    this.tag(known ?? categories.at(-1), true);
    this.draw();
  }

  tag(category, applies) {
    const { at } = this.work;
    category.tagged = category.tagged.filter((place) => place !== at).concat(applies ? [at] : []);
    this.markRead();
    this.tally();
  }

  markRead() {
    this.work.read = Math.max(this.work.read, this.work.at + 1);
  }

  move(step) {
    if (this.name.value.trim()) this.add();
    if (step > 0) this.markRead();
    this.work.at = Math.min(Math.max(this.work.at + step, 0), this.settings.mistakes.length - 1);
    this.work.categories = this.work.categories.filter(({ tagged }) => tagged.length);
    this.draw();
  }

  draw() {
    const { mistakes } = this.settings;
    const { categories, at } = this.work;
    const [example, detail] = mistakes[at];
    this.note.textContent = "";
    this.status.replaceChildren(
      make("small", {}, `Mistake ${at + 1} of ${mistakes.length}`),
      make("strong", { style: "font-size: 1.4em" }, example),
      make("small", {}, detail),
    );
    const boxes = categories.map((category) => {
      const box = make("input", { type: "checkbox", change: () => this.tag(category, box.checked) });
      box.checked = category.tagged.includes(at);
      return make("label", { style: "overflow-wrap: anywhere" }, box, ` ${category.name}`);
    });
    this.choices.replaceChildren(...boxes);
    this.tally();
  }

  tally() {
    const { categories, read } = this.work;
    this.save(this.work);
    if (!read) return this.result.replaceChildren();
    const row = ([name, count]) => {
      const share = count / read;
      const [low, high] = wilsonInterval(share, read);
      const text = `${count} of ${read} (${whole(low)}% to ${whole(high)}%)`;
      const ceiling = `${(100 * share * this.settings.error).toFixed(1)} points`;
      const label = make("span", { style: "overflow-wrap: anywhere" }, name);
      return [label, whisker(text, share, [low, high], [0, 1]), ceiling];
    };
    const counts = categories.map(({ name, tagged }) => [name, tagged.length]);
    const untagged = read - new Set(categories.flatMap(({ tagged }) => tagged)).size;
    const rows = [...counts.sort((a, b) => b[1] - a[1]), ["No category", untagged]].map(row);
    const finished = read === this.settings.mistakes.length ? "You have read them all. " : "";
    const caption = `${finished}Your tally, with 95% intervals. A mistake may count in several rows.`;
    this.result.replaceChildren(table(caption, ["Category", "Mistakes", "Ceiling"], rows));
  }
}

customElements.define("tagging-form", TaggingForm);
