// The worker that plays the game, by the same Python rules as a notebook.
import { loadPython } from "./pyodide.js";

const ready = loadPython().then((pyodide) =>
  pyodide.runPython(`
from mlstrategy.game import outcomes, session
outcomes.published()  # read the table while the player reads the mayor's letter
session`),
);
ready.catch(() => {}); // the first move reports it

onmessage = async ({ data }) => {
  try {
    const session = await ready;
    const saved = JSON.parse(session.respond_in_json(JSON.stringify(data)));
    postMessage({ saved });
    session.think_ahead(saved.cities.at(-1));
  } catch (error) {
    postMessage({ error: error.message });
  }
};
