// Scores the page's decisions, and unfolds the debrief once all of them are made.
for (const debrief of document.querySelectorAll(".debrief")) {
  const decisions = [...document.querySelectorAll(".decision")];
  const item = (decision) => {
    const section = decision.closest("section");
    const link = Object.assign(document.createElement("a"), {
      href: `#${section.id}`,
      textContent: section.querySelector("h1, h2, h3, h4").textContent.replace(/#$/, ""),
    });
    const listed = document.createElement("li");
    listed.append(link);
    return listed;
  };

  const showScore = () => {
    const inState = (state) => decisions.filter((decision) => decision.dataset.state === state);
    const [right, missed, open] = ["right", "wrong", undefined].map(inState);
    debrief.querySelector(".tally").textContent = open.length
      ? `You have made ${decisions.length - open.length} of the ${decisions.length} decisions. Next:`
      : `You got ${right.length} of the ${decisions.length} decisions right.${missed.length ? " Look again at:" : ""}`;
    debrief.querySelector(".revisit").replaceChildren(...(open.length ? open.slice(0, 1) : missed).map(item));
    if (!open.length) debrief.querySelector("details").open = true;
  };
  addEventListener("book-saved", showScore);
  showScore();
}
