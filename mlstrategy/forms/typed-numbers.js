// Numbers, read as people type them, by the spellings in mlstrategy/quiz/answers.py.

class Unreadable extends Error {}

class TypedNumbers {
  static MOST_EXAMPLES = 1e15;

  constructor({ spellings, multiples }) {
    for (const [name, pattern] of Object.entries(spellings)) this[name] = new RegExp(pattern);
    this.multiples = multiples;
  }

  tidy(typed) {
    const text = typed.normalize("NFKC").toLowerCase();
    return text.replace(new RegExp(this.ignored, "g"), "").replaceAll("−", "-");
  }

  // Every number that the text may mean, the likelier first.
  readings(text) {
    const parts = text.split(this.over);
    if (parts.length === 2) return [this.readings(parts[0])[0] / this.readings(parts[1])[0]].filter(Number.isFinite);
    const [, digits, suffix] = text.match(/^(.*?)([a-z]*)$/s);
    const spellings = [];
    if (this.grouped.test(digits)) spellings.push(digits.replace(/,|\.(?=.*\.)|(?<=\.\d{3})\./g, ""));
    if (this.decimal.test(digits) && !(spellings.length && digits.endsWith("000"))) {
      spellings.push(digits.replace(",", "."));
    }
    return Object.hasOwn(this.multiples, suffix) ? spellings.map((each) => each * this.multiples[suffix]) : [];
  }

  // The readings of an answer to a question that has this unit.
  answer(typed, unit) {
    const percent = this.percent.test(this.tidy(typed));
    const [text, suffix] = [this.tidy(typed).replace(this.percent, ""), this.tidy(unit)];
    const values = this.readings(suffix && text.endsWith(suffix) ? text.slice(0, -suffix.length) : text);
    if (suffix.search(this.percent) !== 0) return percent ? values.map((value) => value / 100) : values;
    return !percent && values[0] && Math.abs(values[0]) <= 1 ? [values[0], values[0] * 100] : values;
  }

  count(typed) {
    // A count has no decimals, so the point in "12.000" groups thousands.
    const text = this.tidy(typed).replace(/^([1-9]\d{0,2})\.(?=\d{3}[a-z]*$)/, "$1,");
    const [count] = this.readings(text);
    const [, digits] = text.match(/^(\d+,\d{3})[a-z]+$/) ?? [];
    if (count && digits) {
      throw new Unreadable(`“${typed.trim()}” could be a decimal or thousands. Write the number in full.`);
    }
    if (!(count >= 0 && count <= TypedNumbers.MOST_EXAMPLES && Math.abs(count - Math.round(count)) < 1e-6)) {
      throw new Unreadable("Type a whole number of examples, such as 5,000 or 5k.");
    }
    return Math.round(count);
  }

  size(typed) {
    const size = this.count(typed);
    if (size < 1) throw new Unreadable("A set needs at least one example.");
    return size;
  }

  // "7.5", "7,5 %" or "35 of 500". `unit` says what a bare number is: 100 for per cent, 1 for a fraction.
  rate(typed, unit) {
    const text = this.tidy(typed);
    const parts = text.split(this.over);
    if (parts.length === 2 && parts.every((part) => /\d/.test(part))) {
      const [count, examples] = [this.count(parts[0]), this.size(parts[1])];
      if (count > examples) throw new Unreadable("The count is larger than the set.");
      return { rate: count / examples, examples, bare: false };
    }
    const bare = !this.percent.test(text);
    const rate = this.readings(text.replace(this.percent, "")).at(-1) / (bare ? unit : 100);
    if (!(rate >= 0)) throw new Unreadable("Type a number such as 7.5%, or a count: 35 of 500.");
    if (rate > 1) {
      throw new Unreadable(bare && unit === 1 ? "A fraction is at most 1. For per cent, add %." : "That is over 100%.");
    }
    return { rate, examples: null, bare };
  }
}
