"""A chapter's slides, cut from its page. The prose that no slide shows becomes speaker notes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from string import ascii_uppercase

from docutils import nodes

from mlstrategy_course.site.markup import element, has_class, tag
from mlstrategy_course.site.search import plain_text

WORDS_A_SLIDE = 85
READ_OUT = ("Take-away", "Open problems")
SUMMED_UP = ("Where the rule breaks",)
LEFT_OUT = ("Try it", "Practise")
_LISTS = (nodes.bullet_list, nodes.enumerated_list)
_SENTENCE_END = re.compile(r"(?<=[a-z0-9%)\"”][.?:])\s+(?=[A-Z]|$)|(?<=^[.?:])\s")


@dataclass
class Slide:
    kind: str
    title: str
    content: list[nodes.Node]
    notes: list[nodes.Node] = field(default_factory=list)


def slides(page: nodes.document) -> list[Slide]:
    chapter = page.next_node(nodes.section)
    blocks = list(_blocks(chapter))
    box = next((b for b in blocks if isinstance(b, nodes.admonition)), None)
    opening = blocks[: blocks.index(box)] if box else []
    deck = _read_out("The problem", [b for b in opening if isinstance(b, nodes.paragraph)])
    deck += _shown("The problem", [b for b in opening if not isinstance(b, nodes.paragraph)])
    if box:
        deck += _read_out(box[0].astext(), [b for b in box.children if isinstance(b, _LISTS)])
    deck += _shown("The idea", blocks[len(opening) + bool(box) :])
    for section in chapter.findall(nodes.section, include_self=False):
        title, blocks = plain_text(section[0]), list(_blocks(section))
        if title in READ_OUT:
            deck += _read_out(
                title, [b for b in blocks if isinstance(b, (nodes.paragraph, *_LISTS))]
            )
            deck += _shown(
                title, [b for b in blocks if not isinstance(b, (nodes.paragraph, *_LISTS))]
            )
        elif title in SUMMED_UP:
            deck += _shown(title, blocks) + _main_points(title, blocks)
        elif title not in LEFT_OUT:
            deck += _shown(title, blocks) or _main_points(title, blocks)
    return deck


def _blocks(parent: nodes.Element) -> Iterator[nodes.Element]:
    for child in parent.children:
        if (
            has_class(child, "outcome", "debrief")
            or _is_tag(child, "details")
            and not has_class(child, "library")
        ):
            yield from _blocks(child)
        elif isinstance(child, nodes.Element) and not isinstance(child, nodes.section):
            yield child


def _is_tag(node: nodes.Node, name: str) -> bool:
    return isinstance(node, element) and node["tag"] == name


def _shown(title: str, blocks: list[nodes.Element]) -> list[Slide]:
    """A slide for each figure, table, formula and question."""
    deck: list[Slide] = []
    lead_in: list[nodes.Node] = []
    for block in blocks:
        if has_class(block, "question"):
            deck += _vote(title, block)
        elif has_class(block, "exhibit"):
            deck.append(Slide("picture", title, [block]))
        elif has_class(block, "result") or isinstance(block, nodes.table):
            deck += _table(title, block)
        elif isinstance(block, nodes.math_block):
            before = block.previous_sibling()
            sentence = _sentences(before)[-1:] if isinstance(before, nodes.paragraph) else []
            deck.append(Slide("text", title, [*sentence, block]))
        elif isinstance(block, (nodes.paragraph, *_LISTS)):
            (deck[-1].notes if deck else lead_in).append(block)
    if deck:
        deck[0].notes[:0] = lead_in
    return deck


def _table(title: str, block: nodes.Element) -> list[Slide]:
    """A long table goes on over several slides, each with the heading row."""
    rows = block.next_node(nodes.tbody).children
    deck = []
    for part in _in_slidefuls(rows, least_words=10):
        copy = block.deepcopy()
        copy.next_node(nodes.tbody)[:] = [row.deepcopy() for row in part]
        deck.append(Slide("text", title, [copy]))
    return deck


def _vote(title: str, question: nodes.Element) -> list[Slide]:
    """The question for a show of hands, and then its answer."""

    def parts(name: str, within: nodes.Element = question) -> list[element]:
        return list(within.findall(lambda node: has_class(node, name)))

    def lettered(letter: str, option: element, *more: nodes.Node) -> element:
        text = option[0][-1]  # the end of its label
        return tag("div.lettered", tag("b", letter), tag("div", text.deepcopy(), *more))

    options = dict(zip(ascii_uppercase, parts("option"), strict=False))
    right = {at: option for at, option in options.items() if "data-correct" in option["html"]}
    instruction = tag("p.instruction", parts("eyebrow")[0][-1].astext() or "Choose one")
    choices = tag("div.choices", instruction, *(lettered(*each) for each in options.items()))
    answer: list[nodes.Node] = [
        lettered(letter, option, parts("why", option)[0].deepcopy())
        for letter, option in right.items()
    ]
    reasons: list[nodes.Node] = [
        tag("p", f"{letter}: ", *(part.deepcopy() for part in parts("why", option)[0].children))
        for letter, option in options.items()
    ]
    return [
        Slide("vote", title, [parts("prompt")[0], choices], reasons),
        Slide("answer", title, answer or [parts("why")[-1]], list(reasons)),
    ]


def _read_out(title: str, blocks: list[nodes.Element]) -> list[Slide]:
    """Prose in full, with a list's items as paragraphs that keep their markers."""
    pieces: list[nodes.Node] = []
    for block in blocks:
        if isinstance(block, _LISTS):
            name = "ol" if isinstance(block, nodes.enumerated_list) else "ul"
            pieces += [
                tag(name, item.deepcopy(), start=name == "ol" and number)
                for number, item in enumerate(block.children, 1)
            ]
        else:
            pieces.append(block)
    return [Slide("text", title, part) for part in _in_slidefuls(pieces)]


def _main_points(title: str, blocks: list[nodes.Element]) -> list[Slide]:
    """The first sentence of each paragraph, or only of those that open in bold, if some do."""
    prose = [block for block in blocks if isinstance(block, (nodes.paragraph, *_LISTS))]
    paragraphs = [each for block in prose for each in block.findall(nodes.paragraph)]
    leads = [sentence for each in paragraphs for sentence in _sentences(each)[:1]]
    in_bold = [
        lead for lead in leads if plain_text(lead) == plain_text(*lead.findall(nodes.strong))
    ]
    points = [tag("ul", tag("li", lead)) for lead in in_bold or leads]
    return [Slide("text", title, part, list(prose)) for part in _in_slidefuls(points)]


def _sentences(paragraph: nodes.paragraph) -> list[nodes.Node]:
    sentences = [nodes.paragraph()]
    for child in paragraph.children:
        if isinstance(child, nodes.Text):
            first, *rest = _SENTENCE_END.split(child.astext())
            sentences[-1] += nodes.Text(first)
            sentences += [nodes.paragraph("", text) for text in rest]
        else:
            sentences[-1] += child.deepcopy()
            if isinstance(child, nodes.strong) and child.astext().endswith("."):
                sentences.append(nodes.paragraph())
    return [sentence for sentence in sentences if sentence.astext().strip()]


def _in_slidefuls(pieces: list, least_words: int = 0) -> list[list[nodes.Node]]:
    parts: list[list[nodes.Node]] = []
    room = 0
    for piece in pieces:
        words = max(len(plain_text(piece).split()), least_words)
        if words > room or not parts:
            parts.append([])
            room = WORDS_A_SLIDE
        parts[-1].append(piece)
        room -= words
    return parts
