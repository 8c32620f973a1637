// Browsers allow neither modules nor workers under file://, so there the cells stay as they are.
for (const button of document.querySelectorAll(".try-it .run")) {
  if (location.protocol === "file:") {
    button.textContent = "Run needs a web server: this page was opened as a file";
    button.parentElement.replaceChildren(button);
  } else {
    import("./cell.js").then(({ activate }) => activate(button.closest(".try-it")));
  }
}
