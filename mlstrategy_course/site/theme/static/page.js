// The theme switch, the reader's place in both lists of contents, and scrolling by keyboard.
{
  const html = document.documentElement;
  const button = document.querySelector(".bar .theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  book.isDark = () => (html.dataset.theme ? html.dataset.theme === "dark" : system.matches);

  const showTheme = () => {
    button.ariaPressed = book.isDark();
    for (const source of document.querySelectorAll(".exhibit source")) {
      source.media = book.isDark() ? "screen" : "not all";
    }
  };
  button.addEventListener("click", () => {
    html.dataset.theme = book.isDark() ? "light" : "dark";
    book.withStorage((storage) => storage.setItem("mlstrategy-theme", html.dataset.theme));
    showTheme();
  });
  system.addEventListener("change", showTheme);
  showTheme();
}

{
  const contents = document.querySelector("#contents");
  const current = contents.querySelector("a.current");
  if (current) {
    current.ariaCurrent = "page";
    contents.scrollTop = current.offsetTop - contents.clientHeight * 0.7;
  }

  const links = [...document.querySelectorAll(".on-this-page > ul > li > ul > li > a")];
  const hasBegun = (link) =>
    document.getElementById(link.hash.slice(1))?.getBoundingClientRect().top < innerHeight / 3;
  addEventListener("scroll", () => {
    const reached = links.findLast(hasBegun);
    for (const link of links) link.ariaCurrent = link === reached ? "location" : null;
  });
}

{
  const focusableIfScrolling = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const scrolls =
        target.scrollWidth > target.clientWidth || target.scrollHeight > target.clientHeight + 8;
      if (scrolls) target.tabIndex = 0;
      else target.removeAttribute("tabindex");
    }
  });
  document.fonts.ready.then(() => {
    for (const box of document.querySelectorAll(".prose :is(pre, table, div.math)")) {
      focusableIfScrolling.observe(box);
    }
  });
}
