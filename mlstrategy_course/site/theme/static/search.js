// Lists the sections that hold every word asked for. Stemmer and stopwords are Sphinx's.
{
  const MOST = 30;
  const WORD = /[\p{L}\p{N}_]+/gu;
  const stemmer = new Stemmer();
  const stems = new Map();
  const stem = (word) => stems.get(word) ?? stems.set(word, stemmer.stemWord(word.toLowerCase())).get(word);
  const stemsOf = (text) => (text.match(WORD) ?? []).map(stem);

  book.search = (query) => {
    const words = query.toLowerCase().match(WORD) ?? [];
    const telling = words.filter((word) => !stopwords.includes(word));
    const wanted = (telling.length ? telling : words).map(stem);
    const matches = (want) => (each) => each === want || (want.length > 3 && each.startsWith(want));
    const found = SECTIONS.map((section) => {
      const [title, text] = (section.stems ??= [section.title, section.text].map(stemsOf));
      const weights = wanted.map(
        (want) => (10 * title.filter(matches(want)).length) / title.length + Math.log1p(text.filter(matches(want)).length),
      );
      const weight = weights.every(Boolean) && weights.reduce((sum, each) => sum + each, 0);
      return { ...section, weight, isHit: (word) => wanted.some((want) => matches(want)(stem(word))) };
    });
    return found.filter(({ weight }) => weight).sort((a, b) => b.weight - a.weight);
  };

  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  const excerpt = ({ text, isHit }) => {
    const pieces = text.split(new RegExp(`(${WORD.source})`, "u"));
    const start = Math.max(0, pieces.findIndex((piece, at) => at % 2 && isHit(piece)) - 20);
    const shown = pieces.slice(start, start + 70);
    const marked = shown.map((piece) => (piece && isHit(piece) ? make("mark", {}, piece) : piece));
    return [start ? "… " : "", ...marked, start + 70 < pieces.length ? " …" : ""];
  };

  const query = new URLSearchParams(location.search).get("q") ?? "";
  const found = book.search(query);
  for (const box of document.querySelectorAll("[name=q]")) box.value = query;
  document.querySelector("#found").textContent = !query.trim()
    ? ""
    : found.length > MOST
      ? `The best ${MOST} of ${found.length} sections.`
      : `${found.length || "No"} section${found.length === 1 ? "" : "s"} found.`;
  document.querySelector("ul.search").append(
    ...found.slice(0, MOST).map((section) =>
      make(
        "li",
        {},
        make("a", { href: section.address }, section.title),
        section.page === section.title ? "" : make("small", {}, ` ${section.page}`),
        make("p", { className: "context" }, ...excerpt(section)),
      ),
    ),
  );
}
