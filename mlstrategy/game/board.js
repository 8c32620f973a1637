// Shows the screens that Python draws, and passes on the player's actions. It knows no rules.
// `ask(request)` resolves to the next screen, and `invite(city)` says how to play the same city.
function mount(board, { html, ask, invite, prepare = () => {} }) {
  const screen = Object.assign(document.createElement("div"), { innerHTML: html ?? board.innerHTML });
  const status = Object.assign(document.createElement("p"), { className: "status" });
  status.setAttribute("role", "status");
  board.replaceChildren(screen, status);
  let busy = false;

  function paint() {
    for (const canvas of screen.querySelectorAll("canvas")) {
      const greys = canvas.dataset.pixels.match(/../g).map((hex) => parseInt(hex, 16));
      canvas.width = canvas.height = Math.sqrt(greys.length);
      const pixels = Uint8ClampedArray.from(greys.flatMap((grey) => [grey, grey, grey, 255]));
      canvas.getContext("2d").putImageData(new ImageData(pixels, canvas.width), 0, 0);
    }
  }

  function attend(element) {
    element.focus({ preventScroll: true });
    const isDetail = element.matches(".rung, .clue, .objection");
    if (isDetail) element.scrollIntoView({ block: "nearest" });
    else board.scrollIntoView({ block: "start" });
  }

  async function act(request) {
    if (busy) return;
    busy = true;
    const slow = setTimeout(() => (status.textContent = "Waiting for Python…"), 400);
    try {
      screen.innerHTML = await ask(request);
      status.textContent = "";
      paint();
      attend(screen.querySelector("[data-focus]"));
    } catch (error) {
      status.textContent = error.message;
    } finally {
      clearTimeout(slow);
      busy = false;
    }
  }

  async function share({ share, city }) {
    const message = `${share} ${invite(city)}`;
    try {
      await navigator.clipboard.writeText(message);
      status.textContent = `Copied: ${message}`;
    } catch {
      status.textContent = `Send this: ${message}`;
    }
  }

  screen.addEventListener("click", ({ target, detail }) => {
    if (detail > 1) return; // a double click would spend weeks on whatever the next screen put there
    const data = target.closest("button")?.dataset ?? {};
    if (data.action) act({ action: data.action });
    if (data.share) share(data);
    if (data.turn) {
      prepare();
      for (const leaf of screen.querySelectorAll("[data-leaf]")) leaf.hidden = leaf.dataset.leaf !== data.turn;
      attend(screen.querySelector(`[data-leaf="${data.turn}"] h3`));
    }
  });
  screen.addEventListener("submit", (event) => {
    event.preventDefault();
    act({ action: event.target.dataset.action, ...Object.fromEntries(new FormData(event.target)) });
  });
  paint();
}
