// Python for a worker: Pyodide, with numpy and mlstrategy.
import createPyodideModule from "./vendor/pyodide/pyodide.asm.js";
import { loadPyodide } from "./vendor/pyodide/pyodide.js";

export async function download(name) {
  const response = await fetch(import.meta.resolve(name));
  if (!response.ok) throw new Error(`${name} is missing from the site.`);
  return response;
}

export async function loadPython() {
  const bytes = async (name) => (await download(name)).arrayBuffer();
  const [pyodide, ...archives] = await Promise.all([
    loadPyodide({ createPyodideModule, indexURL: import.meta.resolve("./vendor/pyodide/") }),
    bytes("./vendor/pyodide/numpy.zip"),
    bytes("./mlstrategy.zip"),
  ]);
  for (const archive of archives) pyodide.unpackArchive(archive, "zip");
  return pyodide;
}
