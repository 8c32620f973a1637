// `node precompile.cjs PYODIDE WHEEL` writes numpy.zip and python_stdlib.zip in the current folder.
// What every try-it cell imports is compiled here, by Pyodide's own Python, to spare each reader that.
const [pyodideFolder, wheel] = process.argv.slice(2);
const fs = require("node:fs");

const REPACK = String.raw`
import py_compile, re, sys, traceback, zipfile
import dataclasses, numpy, numpy.random, numpy.typing, pyodide.code

UNUSED = re.compile(r"/(tests|include|f2py|_examples)/|_tests\.|\.(pyi|pxd|a)$")
imported = {getattr(module, "__file__", None) for module in list(sys.modules.values())}

def repack(source, imported_from, target):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            if name.endswith(".py") and f"{imported_from}/{name}" in imported:
                new.write(py_compile.compile(old.extract(name, "/tmp"), dfile=name), name + "c")
            elif not UNUSED.search(name):
                new.writestr(name, old.read(name))

repack("numpy.whl", numpy.__path__[0].removesuffix("/numpy"), "numpy.zip")
repack(traceback.__loader__.archive, traceback.__loader__.archive, "python_stdlib.zip")
`;

require(pyodideFolder).loadPyodide().then((pyodide) => {
  const bytes = new Uint8Array(fs.readFileSync(wheel));
  pyodide.FS.writeFile("numpy.whl", bytes);
  pyodide.unpackArchive(bytes, "zip");
  pyodide.runPython(REPACK);
  for (const name of ["numpy.zip", "python_stdlib.zip"]) {
    fs.writeFileSync(name, pyodide.FS.readFile(name));
  }
});
