// Starts the deck, and sets each slide in the largest type that fits it.
const book = { isDark: () => false }; // for figures.js

{
  const SIZES = [40, 38, 36, 34, 32, 30, 28, 26, 24];

  const fit = () => {
    const content = Reveal.getCurrentSlide().querySelector(".content");
    const fits = () => content.scrollHeight <= content.clientHeight && content.scrollWidth <= content.clientWidth;
    SIZES.some((size) => ((content.style.fontSize = `${size}px`), fits()));
  };

  Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0.02,
    maxScale: 4,
    center: false,
    controls: false,
    display: "flex",
    hash: true,
    slideNumber: "c/t",
    transition: "none",
    scrollActivationWidth: null,
    plugins: [RevealNotes],
  }).then(fit);
  Reveal.on("slidechanged", fit);
  document.fonts.addEventListener("loadingdone", () => Reveal.isReady() && fit());

  // A clicker sends Page Down, which a slider that kept the focus would take for itself.
  addEventListener("pointerup", () => setTimeout(() => document.activeElement.closest(".knobs") && document.activeElement.blur()));
}
