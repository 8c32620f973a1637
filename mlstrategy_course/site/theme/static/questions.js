// Marks self-checks and decisions. A wrong try explains that try only, so the reader can go again.
{
  const NOT_A_NUMBER = "Type one number, such as 0.25, 1/4 or 12000.";
  const numbers = new TypedNumbers(TYPED_NUMBERS);

  const markNumber = (form, [typed], revealed) => {
    const { answer, tolerance, unit } = form.elements.answer.dataset;
    const readings = numbers.answer(typed, unit);
    if (!readings.length && !revealed) return { problem: NOT_A_NUMBER };
    const near = (target) =>
      readings.some((value) => Math.abs(value - target) <= Number(tolerance) + 1e-9 * Math.abs(target));
    const right = near(answer);
    for (const slip of form.querySelectorAll(".slip")) {
      slip.classList.toggle("shown", !right && near(slip.dataset.value));
    }
    form.querySelector(".working").open = right || revealed;
    const read = Number(readings[0]?.toPrecision(10));
    return { right, note: read === Number(typed) ? "" : ` Yours was read as ${read}${unit === "%" ? unit : ""}.` };
  };

  const markOptions = (form, chosen, revealed) => {
    if (!chosen.length && !revealed) return { problem: "Choose an answer first." };
    const options = [...form.querySelectorAll(".option")];
    const isChosen = (option) => chosen.includes(option.querySelector("input").value);
    const mistakes = options.filter((option) => isChosen(option) !== "correct" in option.dataset);
    const right = !mistakes.length;
    for (const option of options) {
      option.querySelector(".why").classList.toggle("shown", right || revealed || isChosen(option));
    }
    return { right, incomplete: !mistakes.some(isChosen) };
  };

  for (const form of document.querySelectorAll(".question")) {
    const isDecision = form.matches(".decision");
    const isNumber = form.dataset.kind === "number";
    const inputs = [...form.querySelectorAll("input")];
    const verdict = form.querySelector(".verdict");
    const reveal = form.querySelector(".reveal");

    const mark = (answer, revealed) => {
      const marker = isNumber ? markNumber : markOptions;
      const { problem, right, incomplete, note = "" } = marker(form, answer, revealed);
      if (problem) {
        verdict.textContent = problem;
        return null;
      }
      const final = right || revealed || isDecision;
      if (final) marker(form, answer, true);
      form.dataset.state = right ? "right" : "wrong";
      reveal.hidden = final;
      if (right) verdict.textContent = "Right.";
      else if (final) verdict.textContent = "Not this time. The answer is shown above.";
      else verdict.textContent = incomplete ? "Right so far, but there is more." : `Not quite. Try again.${note}`;
      if (isDecision) {
        for (const field of form.querySelectorAll("input, button")) field.disabled = true;
      }
      return { answer, revealed, right, done: right || isDecision };
    };

    const submit = (revealed) => {
      const result = mark(new FormData(form).getAll("answer"), revealed);
      if (!result) return;
      book.save(form.id, { ...result, done: result.done || Boolean(book.load(form.id)?.done) });
      // The button that had the focus is now hidden or disabled.
      if (revealed || isDecision) Object.assign(verdict, { tabIndex: -1 }).focus();
    };
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      submit(false);
    });
    reveal.addEventListener("click", () => submit(true));
    form.addEventListener("input", () => (verdict.textContent = ""));

    const saved = book.load(form.id);
    if (saved) {
      for (const input of inputs) {
        if (isNumber) input.value = saved.answer[0];
        else input.checked = saved.answer.includes(input.value);
      }
      mark(saved.answer, saved.revealed);
    }
  }
}
