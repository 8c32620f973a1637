from playwright.sync_api import expect


def answer(page, name, *options, number=None):
    question = page.locator(f"#question-{name}")
    for option in options:
        question.locator(".option input").nth(option).click()
    if number is not None:
        question.get_by_label("Your answer").fill(number)
    question.locator("button.primary").click()
    return question.get_by_role("status").inner_text()


def explanations(page, name):
    return page.locator(f"#question-{name} .why:visible").all_inner_texts()


def test_a_wrong_choice_is_explained_without_giving_away_the_right_one(everything):
    assert explanations(everything, "one") == []
    assert answer(everything, "one") == "Choose an answer first."
    assert answer(everything, "one", 0) == "Not quite. Try again."
    assert explanations(everything, "one") == ["Wrong. Three leaves one over."]
    assert answer(everything, "one", 1) == "Right."
    assert len(explanations(everything, "one")) == 3


def test_several_choices_must_all_be_right(everything):
    assert answer(everything, "several", 0) == "Right so far, but there is more."
    assert answer(everything, "several", 1, 2) == "Not quite. Try again."
    assert answer(everything, "several", 1) == "Right."


def test_a_known_slip_is_named_and_the_answer_can_be_asked_for(everything):
    answer(everything, "share", number="87.5")
    assert explanations(everything, "share") == ["That is the other seven."]
    everything.get_by_role("button", name="Show the answer").click()
    assert "12.5%. Divide one by eight." in explanations(everything, "share")


def test_an_outcome_stays_folded_until_the_reader_commits(everything):
    outcome = everything.get_by_text("The well is deep.")
    answer(everything, "rope")
    expect(outcome).to_be_hidden()
    expect(everything.locator(".try-it")).to_be_visible()
    answer(everything, "rope", 0)
    expect(outcome).to_be_visible()
    expect(everything.get_by_label("The long one")).to_be_disabled()


def test_progress_survives_a_reload_shows_in_the_contents_and_can_be_cleared(everything):
    answer(everything, "rope", 0)
    answer(everything, "one", 1)
    answer(everything, "share", number="87.5")
    everything.reload()
    expect(everything.get_by_text("The well is deep.")).to_be_visible()
    expect(everything.locator("#question-share input")).to_have_value("87.5")
    assert len(explanations(everything, "one")) == 3

    everything.get_by_role("link", name="a link").click()
    expect(everything.locator("#contents .score")).to_have_text("2/5")
    everything.on("dialog", lambda dialog: dialog.accept())
    with everything.expect_navigation():
        everything.get_by_role("button", name="Clear my progress").click()
    expect(everything.locator("#contents .progress")).to_contain_text("0 of 5")
    everything.get_by_role("link", name="the first").click()
    expect(everything.get_by_text("The well is deep.")).to_be_hidden()


def test_answering_a_solved_question_again_costs_no_progress(everything):
    answer(everything, "one", 1)
    assert answer(everything, "one", 0) == "Not quite. Try again."
    everything.reload()
    expect(everything.locator("#contents .score")).to_have_text("1/5")


def test_the_debrief_scores_the_decisions_and_leads_to_those_missed(everything):
    debrief = everything.locator(".debrief")
    expect(debrief).to_contain_text("You have made 0 of the 1 decisions.")
    expect(everything.get_by_text("The bucket needed")).to_be_hidden()
    answer(everything, "rope", 0)
    everything.reload()
    expect(debrief).to_contain_text("You got 0 of the 1 decisions right.")
    expect(everything.get_by_text("The bucket needed")).to_be_visible()
    debrief.get_by_role("link", name="Deciding").click()
    expect(everything.locator("#question-rope")).to_be_in_viewport()
