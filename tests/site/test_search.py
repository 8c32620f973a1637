from playwright.sync_api import expect


def search(page, words):
    with page.expect_navigation():
        page.locator("main [name=q], #contents [name=q]").last.fill(words)
        page.keyboard.press("Enter")
    expect(page.locator("#found")).to_contain_text("section")
    return page.locator("ul.search li")


def test_a_hit_opens_at_its_section(everything):
    (hit,) = search(everything, "Weevils").all()
    expect(hit.locator("mark")).to_have_text("weevil")
    hit.get_by_role("link").click()
    expect(everything.locator(":target")).to_contain_text("Zyzzyva")


def test_an_excerpt_has_no_tex_and_a_query_stays_text(everything):
    excerpt = search(everything, "each thing").first.inner_text()
    assert "One of each thing" in excerpt and not set(excerpt) & set("\\^_$")
    assert search(everything, "<img src=x onerror=alert(1)> (").count() == 0


def test_answers_and_folded_outcomes_are_not_searched(everything):
    assert search(everything, "rope").count() == 1
    for hidden in ["deep", "reaches", "bucket", "steals"]:
        assert search(everything, hidden).count() == 0, hidden


def test_every_term_of_the_glossary_is_found_from_a_file(visit, site):
    page = visit((site / "book/reference/glossary.html").as_uri())
    terms = page.locator("dl.glossary dt").evaluate_all(
        "all => all.map(dt => dt.firstChild.textContent)"
    )
    assert len(terms) >= 30
    expect(search(page, terms[0]).locator("a[href*='glossary.html#']").first).to_be_visible()
    missing = page.evaluate(
        "terms => terms.filter(term => !book.search(term).some(hit => hit.page === 'Glossary'))",
        terms,
    )
    assert missing == []
