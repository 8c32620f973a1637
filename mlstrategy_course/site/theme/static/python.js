// The worker that runs a try-it cell, in Pyodide with numpy and mlstrategy.
import { download, loadPython } from "./pyodide.js";

const MAX_CHARACTERS = 20_000;
const MAX_MESSAGES = 2_000;
const TAIL_CHARACTERS = 1_000;
let characters = 0;
let messages = 0;
let unshown = "";

// A loop that prints for ever must not swamp the page. The end is kept, since the verdict is there.
function print(text) {
  const room = () => (messages < MAX_MESSAGES ? MAX_CHARACTERS - characters : 0);
  const shown = text.slice(0, room());
  unshown = (unshown + text.slice(shown.length)).slice(-TAIL_CHARACTERS);
  if (!shown) return;
  characters += shown.length;
  messages += 1;
  postMessage({ type: "printed", text: shown + (room() ? "" : "\n[Further output is not shown until the end.]\n") });
}

async function startPython() {
  const [pyodide, runner] = await Promise.all([
    loadPython(),
    download("./run_cell.py").then((response) => response.text()),
  ]);
  const decoder = new TextDecoder();
  const write = (buffer) => (print(decoder.decode(buffer, { stream: true })), buffer.length);
  pyodide.setStdout({ write });
  pyodide.setStderr({ write });
  pyodide.setStdin({ stdin: () => null });
  pyodide.runPython(runner);
  return pyodide.globals.get("run_cell");
}

const ready = startPython();

onmessage = async ({ data: code }) => {
  try {
    const runCell = await ready;
    characters = messages = 0;
    unshown = "";
    postMessage({ type: "started" });
    const error = runCell(code);
    postMessage({ type: "printed", text: unshown });
    postMessage({ type: "finished", error });
  } catch (error) {
    postMessage({ type: "crashed", error: error.message });
  }
};
