// A Python editor with highlighting, indentation, bracket pairs and undo.
import { createEditor } from "./vendor/editor/index.js";
import {
  defaultKeymap,
  editHistory,
  editorCommands,
  setIgnoreTab,
} from "./vendor/editor/extensions/commands/index.js";
import "./vendor/editor/languages/python.js";
import "./vendor/editor/prism/languages/python.js";

const styles = document.head.appendChild(document.createElement("link"));
const styled = new Promise((resolve) => (styles.onload = resolve));
Object.assign(styles, { rel: "stylesheet", href: import.meta.resolve("./vendor/editor/layout.css") });

export async function replaceWithEditor(container, value, run) {
  await styled;
  const keymap = { ...defaultKeymap, "8+Enter": () => (run(), true) }; // 8 is Shift
  const wordWrap = matchMedia("(min-width: 48rem)").matches;
  const options = { language: "python", value, tabSize: 4, wordWrap };
  container.replaceChildren();
  const editor = createEditor(container, options, editorCommands(keymap), editHistory());
  editor.textarea.ariaLabel = "Python code";

  // Tab indents only once the reader is editing, so tabbing through the page never gets stuck.
  editor.textarea.addEventListener("focus", () => setIgnoreTab(true));
  editor.textarea.addEventListener("click", () => setIgnoreTab(false));
  editor.textarea.addEventListener("keydown", ({ key }) => {
    if (key !== "Tab" && key !== "Shift") setIgnoreTab(key === "Escape");
  });
  return editor;
}
