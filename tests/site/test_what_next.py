import random

import pytest

from mlstrategy import forms
from mlstrategy.diagnosis import diagnose
from mlstrategy.remedies import CAUTIONS, HEADLINES, RUNGS

# Types into every box, as a reader would, and reads back what the page shows.
TYPE_AND_READ = """(form, cases) => cases.map(({boxes, foreign}) => {
  for (const box of form.querySelectorAll("input[type=text]")) box.value = boxes[box.name] ?? "";
  form.querySelector("[name=foreign]").checked = foreign;
  form.dispatchEvent(new Event("input"));
  const texts = (selector) => [...form.querySelectorAll(selector)].map((e) => e.textContent);
  return {headline: texts(".headline")[0], remedies: texts("li"), cautions: texts(".caution"),
          gaps: form.diagnosis.gaps};
})"""


@pytest.fixture
def form(page):
    page.set_content(forms.what_next().data)
    return page.locator("what-next-form")


def random_ladder(rng):
    ladder, error = {}, rng.choice([0, 10, 100, 700])
    for name in RUNGS:
        error = min(max(error + rng.choice([0, 0, 0, -60, 5, 20, 100, 100, 600]), 0), 10_000)
        if name in ("train", "dev") or rng.random() < 0.6:
            ladder[name] = (error, rng.choice([None, 1, 40, 300, 5_000, 250_000, 250_000]))
    return ladder


def test_the_page_agrees_with_the_library(form):
    rng = random.Random(0)
    cases, expected = [], []
    for _ in range(600):
        ladder, foreign = random_ladder(rng), rng.random() < 0.3
        boxes = {f"{name}-score": f"{error / 100}%" for name, (error, _) in ladder.items()}
        boxes |= {f"{name}-size": f"{size:,}" for name, (_, size) in ladder.items() if size}
        cases.append({"boxes": boxes, "foreign": foreign})
        measured = {k: (e / 10_000, n) if n else e / 10_000 for k, (e, n) in ladder.items()}
        expected.append(diagnose(**measured, same_source=not foreign))

    without_train = {"bias or variance", "no ladder"}  # the form insists on a train score
    assert {diagnosis.problem for diagnosis in expected} == set(HEADLINES) - without_train
    assert {caution for diagnosis in expected for caution in diagnosis.cautions} == set(CAUTIONS)
    for shown, diagnosis in zip(form.evaluate(TYPE_AND_READ, cases), expected, strict=True):
        assert shown["headline"] == HEADLINES[diagnosis.problem]
        assert shown["remedies"] == list(diagnosis.remedies)
        assert shown["cautions"] == [CAUTIONS[caution] for caution in diagnosis.cautions]
        assert shown["gaps"] == [pytest.approx(vars(gap), abs=1e-9) for gap in diagnosis.gaps]


def type_dev(form, score, size):
    form.get_by_label("Dev: score", exact=True).fill(score)
    form.get_by_label("Dev: set size", exact=True).fill(size)


def dev_as_read(form):
    _, error, size = form.locator("table").last.locator("tr").last.locator("*").all_inner_texts()
    return error.split()[0], size


def test_numbers_are_read_as_people_type_them(form):
    for score in [
        "7.5",
        " 7,5 % ",
        "7.5 per cent",
        "７.５％",
        "~7.5",
        "900/12000",
        "900 of 12,000",
    ]:
        type_dev(form, score, "12000")
        assert dev_as_read(form) == ("7.5%", "12,000"), score
    for size in ["12,000", "12.000", "12 000", "12'000", "12K", "0.012M", "1.2e4", "12 thousand"]:
        type_dev(form, "7.5", size)
        assert dev_as_read(form) == ("7.5%", "12,000"), size
    type_dev(form, "900 out of 12k", "")
    assert dev_as_read(form) == ("7.5%", "12,000")


def test_fractions_and_accuracies(form):
    form.get_by_role("button", name="Clear").click()
    form.get_by_label("Train: score").fill("0.02")
    type_dev(form, "0.075", "")
    assert "choose fractions" in form.locator(".doubt").inner_text()
    form.get_by_label("My scores are").select_option("errors as fractions")
    assert dev_as_read(form) == ("7.5%", "not given")
    assert form.locator(".doubt").count() == 0

    form.get_by_label("Train: score").fill("0.98")
    type_dev(form, "92.5%", "")
    assert "accuracies" in form.locator(".doubt").inner_text()
    form.get_by_label("My scores are").select_option("accuracies as fractions")
    assert dev_as_read(form) == ("7.5%", "not given")


def test_an_unreadable_number_names_its_cause_and_withholds_the_diagnosis(form):
    for score, size, cause in [
        ("<b>low</b>", "", "Type a number"),
        ("-3", "", "Type a number"),
        ("130", "", "over 100%"),
        ("60/50", "", "larger than the set"),
        ("5/50", "500", "out of 50"),
        ("5", "0", "at least one"),
        ("5", "12.5", "whole number"),
        ("5", "1,500k", "decimal or thousands"),
        ("5", "lots", "whole number"),
    ]:
        type_dev(form, score, size)
        assert cause in "".join(form.locator(".message").all_inner_texts())
        assert form.locator("[aria-invalid]").count() == 1
        assert form.locator("table").count() == 0


def test_the_published_page_responds_from_a_file(visit, site):
    page = visit((site / "book/reference/what-next.html").as_uri())
    headline = page.locator("what-next-form .headline")
    assert headline.inner_text() == HEADLINES["avoidable bias"]
    page.get_by_label("Human level: score").fill("7,5")
    assert headline.inner_text() == HEADLINES["variance"]


def test_the_reader_s_numbers_survive_a_reload(visit, site_url):
    page = visit(f"{site_url}book/reference/what-next.html")
    form = page.locator("what-next-form")
    form.get_by_label("My scores are").select_option("errors as fractions")
    type_dev(form, "0.31", "700")
    page.reload()
    assert dev_as_read(form) == ("31%", "700")
