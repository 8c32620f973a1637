// Joins the game's board to Python in a worker, and keeps the game in this browser.
const FAILED = "The game could not load Python. Check your connection, and try again.";

export function connect(board, mount) {
  const links = `${book.root.href}book/{path}.html`;
  const address = new URL(location.href);
  let saved = book.load(board.id);
  let invitation = Number(address.searchParams.get("city")) || null;
  if (invitation === saved?.cities.at(-1)) invitation = null;
  let worker = null;

  function prepare() {
    worker ??= Object.assign(new Worker(import.meta.resolve("./game-worker.js"), { type: "module" }), {
      onerror: () => (worker = null),
    });
  }

  function send(message) {
    prepare();
    return new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = () => ((worker = null), resolve({}));
      worker.postMessage(message);
    });
  }

  async function ask(request) {
    const answer = await send({ saved, request: { ...request, city: invitation }, links });
    if (!answer.saved) {
      worker?.terminate();
      worker = null;
      throw new Error(FAILED, { cause: answer.error });
    }
    book.save(board.id, (saved = answer.saved));
    // Or a reload would lead back to the city of the invitation.
    invitation = null;
    const here = new URL(location.href);
    here.searchParams.delete("city");
    history.replaceState(null, "", here);
    return saved.html;
  }

  const resumed = invitation ? null : saved;
  const invite = (city) => new URL(`?city=${city}#${board.id}`, address).href;
  mount(board, { html: resumed?.html, ask, invite, prepare });
  if (resumed && !resumed.over) prepare();
}
