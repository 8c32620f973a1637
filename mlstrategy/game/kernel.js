// The board as an anywidget, which sends each action to the kernel.
function render({ model, el }) {
  const board = Object.assign(document.createElement("div"), { className: "twelve-weeks" });
  board.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes key presses as its own
  el.append(board);
  // A link opens beside the notebook, not in its place.
  board.addEventListener("click", ({ target }) => target.closest("a")?.setAttribute("target", "_blank"));
  // JupyterLab cancels the Enter key that would submit a form.
  board.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("input")) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  });
  let answered = () => {};
  model.on("msg:custom", (html) => answered(html));
  mount(board, {
    html: model.get("saved")?.html ?? model.get("front"),
    ask: (request) => new Promise((resolve) => ((answered = resolve), model.send(request))),
    invite: (city) => `Run twelve_weeks(city=${city}) in chapter 22.`,
  });
}

export default { render };
