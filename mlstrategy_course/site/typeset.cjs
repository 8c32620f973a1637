// Reads [[tex, isDisplayed], ...] as JSON, and writes [{html, error?}, ...].
const katex = require(process.argv[2]);

function typeset([tex, displayMode]) {
  const options = { displayMode, strict: false };
  try {
    return { html: katex.renderToString(tex, options) };
  } catch (error) {
    const html = katex.renderToString(tex, { ...options, throwOnError: false });
    return { html, error: error.message };
  }
}

const formulas = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
process.stdout.write(JSON.stringify(formulas.map(typeset)));
