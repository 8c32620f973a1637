import pytest
from playwright.sync_api import expect

from mlstrategy_course.chapters.directives import directives
from tests.site.support import CHAPTERS, assert_accessible, each, shown_frame

SCREEN = {"width": 1280, "height": 720}
# Goes through the deck, and names each slide with something outside it, or too small to read.
FAULTY_SLIDES = """async () => {
  const faults = [];
  for (let at = 0; at < Reveal.getTotalSlides(); at++) {
    Reveal.slide(at);
    const slide = Reveal.getCurrentSlide();
    slide.offsetHeight;
    await document.fonts.ready;
    const frame = slide.getBoundingClientRect();
    const content = slide.querySelector(".content");
    const outside = [...slide.querySelectorAll("h2, .content *:not(.katex *)")].some((part) => {
      const box = part.getBoundingClientRect();
      return box.width && (box.top < frame.top - 1 || box.bottom > frame.bottom + 1
        || box.left < frame.left - 1 || box.right > frame.right + 1);
    });
    const spilling = [content, ...slide.querySelectorAll(".knobs")].some(
      (box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1);
    const tiny = parseFloat(getComputedStyle(content).fontSize) < 24
      || [...slide.querySelectorAll(".content img")].some((image) => image.clientHeight < 400);
    if (outside || spilling || tiny || !content.textContent.trim()) {
      faults.push([at, {outside, spilling, tiny}, slide.textContent.slice(0, 80)]);
    }
  }
  return faults;
}"""


def open_deck(visit, site, name):
    page = visit((site / "slides" / name).with_suffix(".html").as_uri(), viewport=SCREEN)
    page.wait_for_function("Reveal.isReady()")
    return page


@pytest.mark.parametrize(**each(CHAPTERS))
def test_a_deck_has_the_chapter_s_parts_and_no_slide_overflows(visit, site, entry):
    page = open_deck(visit, site, entry.file_name)
    assert page.evaluate(FAULTY_SLIDES) == []
    titles = page.locator("section h2").all_text_contents()
    assert titles[0] == "The problem" and {"Take-away", "Open problems"} <= set(titles)
    questions = directives(entry.text, "decision", "self-check")
    assert page.locator("section.vote + section.answer").count() == len(questions)
    chapter = (site / f"{entry.docname}.html").read_text(encoding="utf-8")
    assert page.locator(".exhibit").count() == chapter.count('class="exhibit"')


def test_a_lecture_from_a_file(visit, sample):
    page = open_deck(visit, sample, "01-everything")
    slide = page.locator("section.present")

    def go_on_to(text):
        for _ in range(page.evaluate("Reveal.getTotalSlides()")):
            if text not in slide.locator(".content").inner_text():
                page.keyboard.press("PageDown")
        expect(slide.locator(".content")).to_contain_text(text)

    go_on_to("Raise it.")
    first = shown_frame(slide.locator(".exhibit"))
    slide.get_by_label("right").click()
    assert shown_frame(slide.locator(".exhibit")) != first

    go_on_to("Which rope?")
    assert "reach" not in slide.locator(".content").inner_text()
    page.keyboard.press("Space")
    expect(slide.locator(".content")).to_contain_text("It reaches.")
    notes = page.evaluate("Reveal.getSlideNotes()")
    assert "The well is deep." in notes and "It does not reach." in notes


def test_the_speaker_s_window_opens_offline_and_the_chapter_leads_to_its_deck(everything):
    everything.get_by_role("link", name="Slides", exact=True).click()
    everything.wait_for_function("window.Reveal?.isReady()")
    everything.evaluate("Reveal.slide(3)")
    assert_accessible(everything)
    everything.evaluate("Reveal.slide(0)")
    with everything.expect_popup() as speaker:
        everything.keyboard.press("s")
    expect(speaker.value.get_by_text("Space goes on")).to_be_visible()
