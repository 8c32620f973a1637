"""The course builder, applied to this project's labs and quizzes."""

import nbformat

from autograder.notebook.student_version import create_student_version
from mlstrategy_course.assignments.assignment import new_own_key
from mlstrategy_course.assignments.catalog import assignments, labs
from tests.support.course import Course
from tests.support.notebooks import find_cell, get_grade_id, get_nbgrader_metadata

LABS = labs()


def write_student_copy(assignment_id, directory, answers, key=None):
    """Write the assignment as a learner has it, with `answers`. Return the notebook's path."""
    assignments()[assignment_id].write_source(directory, key or new_own_key())
    path = directory / f"{assignment_id}.ipynb"
    notebook = create_student_version(nbformat.read(path, 4))
    for cell in notebook.cells:
        cell.source = answers.get(get_grade_id(cell), cell.source)
    nbformat.write(notebook, path)
    return path


def read_hints(course, student_id, task):
    """Return the first line of each hint that the test of `task` gave."""
    outputs = find_cell(course.read_autograded(student_id), f"check_{task}").outputs
    texts = [output.get("evalue", output.get("text", "")) for output in outputs]
    return [line for text in texts for line in text.splitlines() if line.startswith("Hint: ")]


class LabCourse(Course):
    """A new course with the source of one lab, and no plugin in its configuration."""

    def __init__(self, root, lab):
        super().__init__(root, lab.name, lab.name)
        self.lab = lab
        lab.write_source(self.source_directory, "course key")
        self.write_config("c.Execute.timeout = 600")
        self.points = {
            metadata["grade_id"].removeprefix("check_"): metadata["points"]
            for cell in lab.notebook.cells
            if cell.cell_type == "code" and (metadata := get_nbgrader_metadata(cell)).get("grade")
        }

    def get_task_scores(self, student_id):
        scores = self.get_auto_scores()[student_id]
        return {task: scores[f"check_{task}"] for task in self.points}
