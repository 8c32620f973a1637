// What the reader has done, kept in this browser alone, apart from any other book on the host.
const book = (() => {
  const { content_root, page } = document.documentElement.dataset;
  const root = new URL(content_root, location.href);
  const prefix = `mlstrategy:${root.pathname}:`;

  // A browser may refuse storage, and the page must work without it.
  function withStorage(use) {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  }

  return {
    root,
    withStorage,
    load: (id, onPage = page) =>
      withStorage((storage) => JSON.parse(storage.getItem(`${prefix}${onPage}#${id}`))),
    save(id, value) {
      withStorage((storage) => storage.setItem(`${prefix}${page}#${id}`, JSON.stringify(value)));
      dispatchEvent(new Event("book-saved"));
    },
    clear: () =>
      withStorage((storage) => {
        for (const key of Object.keys(storage)) if (key.startsWith(prefix)) storage.removeItem(key);
      }),
  };
})();
