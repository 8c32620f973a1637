"""The `self-check`, `decision` and `debrief` directives. questions.js marks the answers."""

import json
from pathlib import Path
from string import ascii_uppercase

import yaml
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from mlstrategy import forms
from mlstrategy.quiz.question import Question
from mlstrategy_course.chapters.plain_markdown import DEBRIEF
from mlstrategy_course.site.markup import blocks, element, has_class, inline, tag


class SelfCheck(SphinxDirective):
    has_content = True
    title = "Self-check"
    action = "Check"
    invitation = ""

    def run(self) -> list[nodes.Node]:
        try:
            question = Question.from_dict(yaml.safe_load("\n".join(self.content)))
        except (AttributeError, ValueError, yaml.YAMLError) as error:
            raise self.error(str(error)) from error
        ids = self.env.metadata[self.env.docname].setdefault("questions", [])
        if question.id in ids:
            raise self.error(f"Two questions on this page have the id {question.id!r}.")
        ids.append(question.id)

        name = f"question-{question.id}"
        note = {"one": "", "several": "Choose all that apply", "number": "Give a number"}
        answers = self._number(question) if question.kind == "number" else self._options(question)
        form = tag(
            f"form.question.{self.name}",
            tag("p.eyebrow", self.title, tag("span", note[question.kind])),
            tag("div.prompt", *blocks(self, question.prompt), id=f"{name}-prompt"),
            tag("div.answers", *answers, role="group", aria_labelledby=f"{name}-prompt"),
            tag(
                "div.actions.needs-script",
                tag("button.primary", self.action),
                tag("button.reveal", "Show the answer", type="button", hidden=True),
                tag("p.verdict", self.invitation, role="status"),
            ),
            id=name,
            data_kind=question.kind,
            autocomplete="off",
        )
        return [form]

    def _options(self, question: Question) -> list[element]:
        kind = "radio" if question.kind == "one" else "checkbox"
        return [
            tag(
                "div.option",
                tag(
                    "label",
                    tag("input", type=kind, name="answer", value=letter),
                    # A formula alone would not do as the name of an input.
                    tag("span.spoken", f"Option {letter}: "),
                    tag("span", *inline(self, option.text)),
                ),
                tag(
                    "div.why",
                    tag("b", "Right. " if option.correct else "Wrong. "),
                    *inline(self, option.why),
                ),
                data_correct=option.correct,
            )
            for letter, option in zip(ascii_uppercase, question.options, strict=False)
        ]

    def _number(self, question: Question) -> list[element]:
        unit = question.unit if question.unit == "%" else f" {question.unit}".rstrip()
        field = tag(
            "input",
            type="text",
            name="answer",
            size=10,
            data_answer=question.answer,
            data_tolerance=question.tolerance,
            data_unit=question.unit,
        )
        slips = [
            tag("div.why.slip", *inline(self, slip.why), data_value=slip.value)
            for slip in question.slips
        ]
        working = tag(
            "div.why", tag("b", f"{question.answer:g}{unit}. "), *inline(self, question.why)
        )
        return [
            tag("label.number", "Your answer ", field, unit),
            *slips,
            tag("details.working", tag("summary", "The answer"), working),
        ]


class Decision(SelfCheck):
    title = "Your decision"
    action = "Commit"
    invitation = "The text goes on once you have decided."


class Debrief(SphinxDirective):
    """Text that gives the decisions away. debrief.js adds the reader's score."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        folded = tag("details", tag("summary", DEBRIEF), *self.parse_content_to_nodes())
        score = tag("div.needs-script", tag("p.tally", role="status"), tag("ul.revisit"))
        return [tag("div.debrief", score, folded)]


def publish_number_reader(app: Sphinx) -> None:
    if app.builder.format == "html":
        tables = f"const TYPED_NUMBERS = {json.dumps(forms.TYPED_NUMBERS)};\n"
        script = Path(app.outdir, "_static", "typed-numbers.js")
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_text(tables + forms.read(script.name), encoding="utf-8")


def fold_outcomes(_app: Sphinx, doctree: nodes.document) -> None:
    """Gather what follows each decision, up to the next heading or decision, into its outcome."""
    for decision in list(doctree.findall(_is_decision)):
        parent = decision.parent
        start = end = parent.index(decision) + 1
        while end < len(parent) and not _ends_outcome(parent[end]):
            end += 1
        if end > start:
            parent[start:end] = [tag("div.outcome", *parent[start:end])]


def _is_decision(node: nodes.Node) -> bool:
    return has_class(node, "decision")


def _ends_outcome(node: nodes.Node) -> bool:
    return isinstance(node, nodes.section) or _is_decision(node)


def setup(app: Sphinx) -> None:
    app.add_directive("self-check", SelfCheck)
    app.add_directive("decision", Decision)
    app.add_directive("debrief", Debrief)
    app.connect("builder-inited", publish_number_reader)
    app.connect("doctree-read", fold_outcomes)
