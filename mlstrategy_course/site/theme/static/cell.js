// A try-it cell: its editor, buttons and output. Python runs in a worker, so Stop always works.
import { replaceWithEditor } from "./editor.js";

// The line that mlstrategy.challenge prints, and anything after it.
const CHALLENGE = /^((?:Challenge met|Not yet)\..*)/ms;

export async function activate(cell) {
  const [run, stop, reset, verdict, printed] = [".run", ".stop", ".reset", ".verdict", ".printed"].map(
    (selector) => cell.querySelector(selector),
  );
  const original = { code: cell.dataset.code, output: printed.textContent };
  let worker = null;
  let output = "";

  function setState(state, message) {
    const hadFocus = cell.querySelector("button:focus");
    cell.dataset.state = state;
    verdict.textContent = message;
    run.disabled = state === "busy";
    stop.disabled = !run.disabled;
    if (hadFocus?.disabled) (run.disabled ? stop : run).focus();
  }

  function show(text, error = "") {
    const [before, challenge] = text.split(CHALLENGE);
    printed.replaceChildren(before);
    for (const [className, textContent] of Object.entries({ challenge, error })) {
      if (textContent) printed.append(Object.assign(document.createElement("span"), { className, textContent }));
    }
    printed.tabIndex = 0;
    if (challenge || error) printed.scrollTop = printed.scrollHeight;
    return challenge ?? "";
  }

  function halt(state, message) {
    worker?.terminate();
    worker = null;
    setState(state, message);
  }

  function receive({ data }) {
    if (data.type === "started") setState("busy", "Running…");
    if (data.type === "printed") printed.textContent = output += data.text;
    if (data.type === "crashed") halt("wrong", `Python could not run: ${data.error}`);
    if (data.type === "finished") {
      const challenge = show(output, data.error);
      if (data.error) setState("wrong", "The code raised an error.");
      else if (challenge.startsWith("Challenge met.")) setState("right", "Challenge met.");
      else setState("idle", challenge ? "Not met yet." : "Finished.");
    }
  }

  function start() {
    if (run.disabled) return;
    printed.textContent = output = "";
    setState("busy", worker ? "Running…" : "Loading Python, about 17 MB…");
    worker ??= Object.assign(new Worker(import.meta.resolve("./python.js"), { type: "module" }), {
      onmessage: receive,
      onerror: () => halt("wrong", "Python could not be loaded. Check your connection, and run again."),
    });
    worker.postMessage(editor.value);
  }

  const saved = book.load(cell.id);
  const editor = await replaceWithEditor(cell.querySelector(".source"), saved ?? original.code, start);
  editor.textarea.setAttribute("aria-describedby", `${cell.id}-keys`);
  editor.on("update", (code) => book.save(cell.id, code === original.code ? null : code));

  run.addEventListener("click", start);
  stop.addEventListener("click", () => halt("idle", "Stopped."));
  reset.addEventListener("click", () => {
    if (run.disabled) halt("idle", "");
    editor.setOptions({ value: original.code });
    show(original.output);
    setState("idle", "");
  });
  reset.disabled = false;
  show(saved ? "" : original.output);
  setState("idle", saved ? "Your edits are restored." : "");
}
