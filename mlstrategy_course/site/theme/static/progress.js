// Shows in the contents how many of each chapter's questions the reader has done.
{
  const questions = JSON.parse(document.querySelector("#questions-by-page").textContent);
  const links = [...document.querySelectorAll("#contents li a")];

  const showProgress = () => {
    let allDone = 0;
    for (const [page, ids] of Object.entries(questions)) {
      const done = ids.filter((id) => book.load(`question-${id}`, page)?.done).length;
      allDone += done;
      const link = links.find((each) => each.pathname.replace(/(\.html|\/)$/, "").endsWith(`/${page}`));
      link?.querySelector(".score")?.remove();
      if (!link || !done) continue;
      const score = link.appendChild(document.createElement("span"));
      score.className = done === ids.length ? "score complete" : "score";
      score.textContent = done === ids.length ? "✓" : `${done}/${ids.length}`;
      score.role = "img";
      score.ariaLabel = `${done} of ${ids.length} questions done`;
    }
    const all = Object.values(questions).flat().length;
    document.querySelector("#contents .progress").textContent =
      `${allDone} of ${all} questions done. Your progress stays in this browser.`;
  };

  document.querySelector("#contents .clear").addEventListener("click", () => {
    if (!confirm("Clear your answers and edited code in every chapter?")) return;
    book.clear();
    location.reload();
  });
  addEventListener("book-saved", showProgress);
  addEventListener("storage", showProgress);
  showProgress();
}
