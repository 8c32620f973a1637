// Shows the frame that a figure's controls select. Frames load once the reader reaches for them.
for (const form of document.querySelectorAll(".exhibit .knobs")) {
  const figure = form.parentElement;
  const controls = [...form.querySelectorAll(".control")];
  const address = (frame, dark) => `${figure.dataset.frames}/${frame}${dark ? "-dark" : ""}.svg`;
  const loaded = new Map();

  const loadFrames = () => {
    const count = controls.reduce((product, control) => product * control.dataset.size, 1);
    for (let frame = 0; frame < count; frame++) {
      const src = address(frame, book.isDark());
      if (!loaded.has(src)) loaded.set(src, Object.assign(new Image(), { src }));
    }
  };

  const showFrame = () => {
    let frame = 0;
    for (const control of controls) {
      const input = form.elements[control.dataset.name];
      const position = Number(input.value);
      frame = frame * control.dataset.size + position;
      control.querySelectorAll(".readout span").forEach((text, at) => {
        text.hidden = at !== position;
        if (at === position) input.ariaValueText = text.textContent;
      });
    }
    figure.querySelector("source").srcset = address(frame, true);
    Object.assign(figure.querySelector("img"), { loading: "eager", src: address(frame, false) });
  };

  form.addEventListener("pointerenter", loadFrames);
  form.addEventListener("focusin", loadFrames);
  form.addEventListener("input", showFrame);
}
