"""The "In scikit-learn" and "In PyTorch" boxes, which the build shows but does not run."""

from dataclasses import dataclass

from mlstrategy_course.chapters.contents import chapters
from mlstrategy_course.chapters.directives import directives, python_blocks


@dataclass(frozen=True)
class Box:
    page: str
    code: str


def library_boxes(library: str) -> list[Box]:
    return [
        Box(chapter.docname, "\n".join(python_blocks(box.body)))
        for chapter in chapters()
        for box in directives(chapter.text, "library")
        if box.argument == library
    ]
