"""Property test: random sequences of an instructor's actions, checked against a reference model.

For a long run: TERM_MINUTES=15 pytest -s tests/autograder/cli/test_term_property.py
"""

import itertools
import math
import os
import re
import time
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random

import pytest

from tests.support.assignments import create_doubling_question
from tests.support.course import GRADES_JOIN, Course
from tests.support.files import write_file
from tests.support.notebooks import create_essay_cell

pytestmark = pytest.mark.slow

STEP_COUNT = 70
INITIAL_DUE_DATE = datetime(2027, 2, 5, 17)
EXCHANGE_STUDENT_IDS, CANVAS_STUDENT_IDS = ("ana", "ben"), ("31", "32")
STUDENT_VISIBLE_DIRECTORIES = ("release", "exchange", "feedback")


@dataclass
class Question:
    operand: int
    expected: int
    tests: dict[str, float]
    word: str = "What"


@dataclass
class Submission:
    operands: dict[int, int]
    answers: dict[int, int]
    essay: str | None
    submitted_at: datetime
    notebook_text: str = ""


@dataclass
class ReferenceModel:
    """Everything that a score depends on, kept independently of the grader's stored state."""

    questions: dict[int, Question]
    essay_points: float | None = 2
    question_history: dict[tuple[int, int], Question] = field(default_factory=dict)
    submissions: dict[str, Submission] = field(default_factory=dict)
    manual_scores: dict[tuple[str, str], float] = field(default_factory=dict)
    extensions: dict[str, timedelta] = field(default_factory=dict)
    due_date: datetime = INITIAL_DUE_DATE
    graded_texts: dict[str, str] = field(default_factory=dict)
    scores_by_text: dict[tuple[str, str], dict] = field(default_factory=dict)

    def switch_manual_scores(self):
        """On grading, a submission that was graded before gets its own manual scores back."""
        grade_ids = [key for question in self.questions.values() for key in question.tests]
        grade_ids += ["why"] * bool(self.essay_points)
        for student_id, submission in self.submissions.items():
            text = submission.notebook_text
            previous_text = self.graded_texts.get(student_id, text)
            self.graded_texts[student_id] = text
            if previous_text == text:
                continue
            keys = [(student_id, grade_id) for grade_id in grade_ids]
            current_scores = {key: self.manual_scores.get(key) for key in keys}
            self.scores_by_text[student_id, previous_text] = current_scores
            for key, score in self.scores_by_text.pop((student_id, text), {}).items():
                if key in keys:
                    self.manual_scores.pop(key, None)
                    self.manual_scores |= {} if score is None else {key: score}

    def record_questions(self):
        for index, question in self.questions.items():
            self.question_history[index, question.operand] = deepcopy(question)

    def compute_score(self, student_id):
        """Return the score after the late penalty, and the maximum score."""
        submission, score, max_score = self.submissions[student_id], 0, 0
        for index, current in self.questions.items():
            if index in submission.operands:
                operand = submission.operands[index]
                received = (
                    current if current.operand == operand else self.question_history[index, operand]
                )
                for grade_id in current.tests.keys() & received.tests.keys():
                    points = current.tests[grade_id]
                    auto_score = points * (submission.answers[index] == received.expected)
                    score += self.manual_scores.get((student_id, grade_id), auto_score)
                    max_score += points
        if self.essay_points and submission.essay is not None:
            default_score = math.nan if submission.essay else 0
            score += self.manual_scores.get((student_id, "why"), default_score)
            max_score += self.essay_points
        extension = self.extensions.get(student_id, timedelta())
        lateness = submission.submitted_at - self.due_date - extension
        days_late = math.ceil(lateness / timedelta(days=1)) if lateness > timedelta(hours=1) else 0
        return score * (1 - min(0.1 * days_late, 0.3)), max_score


class TermSimulation:
    def __init__(self, directory, seed):
        self.rng, self.log, self.counts = Random(seed), [], Counter()
        self.unique_numbers = itertools.count(100, 2)
        self.course = Course.create_empty(
            directory / "course",
            f"c.Exchange.root = {str(directory / 'course/exchange')!r}\n"
            "c.LatePolicy.percent_per_day = 10\nc.LatePolicy.cap_percent = 30\n"
            "c.LatePolicy.grace_hours = 1",
        )
        self.model = ReferenceModel({index: self.create_question(index) for index in (1, 2)})
        self.releases, self.undo_stack, self.imported_texts = [], [], []
        self.removed_questions, self.operands_by_version = {}, {}
        self.canvas_grades = dict.fromkeys(EXCHANGE_STUDENT_IDS + CANVAS_STUDENT_IDS, "")
        self.edited_in_canvas = set()
        self.write_source()
        self.release_assignment()
        self.try_command("due", "ps", f"{INITIAL_DUE_DATE} UTC")
        for student_id in EXCHANGE_STUDENT_IDS:
            self.submit_by_exchange(student_id)
        self.import_from_canvas()

    def try_command(self, *arguments):
        """Return the output, or None if the command was rejected, which must change nothing."""
        state_before = self.course.snapshot_state()
        try:
            return self.course.run(*arguments)
        except AssertionError as error:
            assert str(error).startswith("Error: "), error
            assert self.course.snapshot_state() == state_before, error
            self.counts["rejected"] += 1
            return None

    def create_question(self, index):
        operand = next(self.unique_numbers)
        return Question(operand, 2 * operand + self.rng.choice([0, 1]), {f"t{index}": 2})

    def create_cells(self):
        cells = [
            cell
            for index, q in sorted(self.model.questions.items())
            for cell in create_doubling_question(
                index, q.operand, q.expected, word=q.word, tests=q.tests
            )
        ]
        points = self.model.essay_points
        return cells + ([create_essay_cell("why", points)] if points else [])

    def write_source(self):
        self.course.write_source(*self.create_cells())

    def edit_source(self):
        model, rng = self.model, self.rng
        index, question = rng.choice(sorted(model.questions.items()))
        kinds = [
            "reword",
            "test",
            "replace",
            "points",
            "split",
            "add",
            "remove",
            "restore",
            "essay",
        ]
        self.log.append(f"{(kind := rng.choice(kinds))} {index}")
        if kind == "reword":
            question.word = rng.choice(["What", "Whta", "So what"])
        elif kind == "test":
            question.expected ^= 1
        elif kind == "replace":
            question.operand = next(self.unique_numbers)
            question.expected = 2 * question.operand
        elif kind == "points":
            question.tests[rng.choice(sorted(question.tests))] = rng.choice([1, 2, 5])
        elif kind == "split":
            test_count = rng.choice([1, 2])
            question.tests = {f"t{index}_{next(self.unique_numbers)}": 1 for _ in range(test_count)}
        elif kind == "add" and len(model.questions) < 4:
            new_index = next(self.unique_numbers)
            model.questions[new_index] = self.create_question(new_index)
        elif kind == "remove" and len(model.questions) > 1:
            self.removed_questions[index] = model.questions.pop(index)
        elif kind == "restore" and self.removed_questions:
            model.questions.update([self.removed_questions.popitem()])
        elif kind == "essay":
            model.essay_points = rng.choice([None, 1, 2, 3])
        self.write_source()
        if rng.random() < 0.3:
            self.edit_source()

    def release_assignment(self):
        operands = {index: question.operand for index, question in self.model.questions.items()}
        options = []
        while not (output := self.try_command("release", "ps", *options)):
            message = self.course.last_output
            changes = re.findall(r"'(t(\d+)\w*)' in version (\d+)", message)
            assert changes and len(options) < 50, message
            for grade_id, index, number in changes:
                option = self.choose_decision(int(index), int(number), operands)
                options += [option, f"{grade_id}@{number}"]
                self.counts[option] += 1
        self.operands_by_version[int(re.search(r"\(version (\d+)\)", output)[1])] = operands
        self.model.record_questions()
        self.releases.append((self.course.read_release(), operands, bool(self.model.essay_points)))

    def choose_decision(self, index, version_number, current_operands):
        """Answer truthfully: a question was replaced if and only if its operand changed."""
        releases = sorted(self.operands_by_version.items())
        earlier = [each[index] for n, each in releases if n < version_number and index in each]
        later = self.operands_by_version.get(version_number, current_operands)[index]
        return "--corrected" if earlier[-1] == later else "--replaced"

    def make_authoring_error(self):
        cells = self.create_cells()
        kind = self.rng.choice(["delimiter", "duplicate cell", "solution file"])
        if kind == "solution file":
            filename = self.rng.choice(["a.ipynb.bak", "notes.txt", "old/a.py"])
            solution = self.course.get_source_path().read_bytes()
            write_file(self.course.source_directory / filename, solution)
            return
        if kind == "delimiter":
            cells[2].source = cells[2].source.replace("BEGIN HIDDEN TESTS", "BEGIN HIDDEN TEST")
        else:
            cells.append(self.create_cells()[2])
        self.course.write_source(*cells)
        assert self.try_command("release", "ps") is None
        self.write_source()

    def create_submission(self):
        rng = self.rng
        release_text, operands, has_essay = rng.choice(self.releases[-3:])
        answers = {i: 2 * operand + rng.choice([0, 0, 1, 7]) for i, operand in operands.items()}
        essay = rng.choice(["", f"Since {next(self.unique_numbers)}."]) if has_essay else None
        submitted_at = INITIAL_DUE_DATE + timedelta(hours=rng.choice([-30, -1, 0.5, 5, 30, 200]))
        sources = {
            f"a{index}": f"x{index} = {value}  # {next(self.unique_numbers)}"
            for index, value in answers.items()
        }
        sources |= {"why": essay} if essay else {}
        notebook_text = self.course.fill_notebook_json(sources, release_text=release_text)
        return Submission(operands, answers, essay, submitted_at, notebook_text)

    def submit_by_exchange(self, student_id=None):
        student_id = student_id or self.rng.choice(EXCHANGE_STUDENT_IDS)
        submission = self.model.submissions[student_id] = self.create_submission()
        self.course.submit_file(student_id, submission.notebook_text)
        self.course.submit_file(student_id, f"{submission.submitted_at} UTC", "timestamp.txt")

    def import_from_canvas(self):
        self.undo_stack.append({id: self.model.submissions.get(id) for id in CANVAS_STUDENT_IDS})
        files = {}
        for student_id in self.rng.sample(CANVAS_STUDENT_IDS, self.rng.choice([1, 2])):
            submission = self.model.submissions[student_id] = self.create_submission()
            late = "LATE_" * (submission.submitted_at > self.model.due_date)
            filename = f"x_{late}{student_id}_{next(self.unique_numbers)}_a.ipynb"
            files[filename] = submission.notebook_text
            self.imported_texts.append(submission.notebook_text)
        assert self.try_command("import", "ps", self.course.write_download(files))

    def undo_import(self):
        assert bool(self.try_command("import", "ps", "--undo")) == bool(self.undo_stack)
        for student_id, submission in (self.undo_stack.pop() if self.undo_stack else {}).items():
            self.model.submissions.pop(student_id, None)
            self.model.submissions |= {student_id: submission} if submission else {}
            if not submission:
                self.model.graded_texts.pop(student_id, None)

    def grant_extension(self):
        student_id, days = self.rng.choice(sorted(self.canvas_grades)), self.rng.choice([0, 1, 3])
        if self.try_command("extend", "ps", student_id, "--days", days):
            self.model.extensions[student_id] = timedelta(days=days)

    def postpone_due_date(self):
        self.model.due_date += timedelta(hours=12)
        assert self.try_command("due", "ps", f"{self.model.due_date} UTC")

    def grade_submissions(self):
        if not self.try_command("grade", "ps"):
            self.log.append("release as advised")
            self.release_assignment()
            assert self.try_command("grade", "ps")
        self.model.record_questions()
        self.model.switch_manual_scores()
        assert "not graded yet" not in self.course.export_grades().values()

    def set_manual_scores(self):
        rows = self.course.query(f"""
            select s.student_id, c.name, k.max_score from {GRADES_JOIN}
            join grade_cells k on k.id = c.id order by 1, 2""")
        for student_id, grade_id, points in rows:
            if self.rng.random() < (0.8 if grade_id == "why" else 0.05):
                score = points * self.rng.choice([0, 0.5, 1])
                self.model.manual_scores[student_id, grade_id] = score
                self.course.set_manual_grade(student_id, grade_id, score)

    def resolve_reviews(self):
        """Answer each note in the export with the true values from the model."""
        for row in self.course.export_rows():
            student_id, note = row["student_id"], row["note"]
            if "not by how much" in note:
                submitted_at = f"{self.model.submissions[student_id].submitted_at} UTC"
                assert self.try_command("reviewed", "ps", student_id, "--handed-in", submitted_at)
            elif "--corrected" not in note and ("--marks" in note or "You gave" in note):
                assert self.try_command("reviewed", "ps", student_id, "--marks")

    def generate_reports(self):
        self.try_command("feedback", "ps")
        self.try_command("report", "ps")

    def upload_to_canvas(self):
        rows = "".join(f"S,{id},{id},A,{grade}\n" for id, grade in self.canvas_grades.items())
        header = "Student,ID,SIS Login ID,Section,ps (1)\nPoints Possible,,,,100\n"
        filled_rows = self.course.export_rows("--fill", self.course.write_table(header + rows))[1:]
        final_ids = {id for id, grade in self.course.export_grades().items() if "/" in grade}
        for student_id, grade in ((row["ID"], row["ps (1)"]) for row in filled_rows):
            if student_id in final_ids - self.edited_in_canvas:
                score, max_score = self.model.compute_score(student_id)
                assert float(grade) == pytest.approx(100 * score / max_score, abs=0.006)
            else:
                assert grade == self.canvas_grades[student_id]
            if self.rng.random() < 0.8:
                self.canvas_grades[student_id] = grade

    def edit_canvas_grade(self):
        self.edited_in_canvas.add(student_id := self.rng.choice(sorted(self.canvas_grades)))
        self.canvas_grades[student_id] = str(next(self.unique_numbers) + 0.13)

    def assert_invariants(self):
        course, model = self.course, self.model
        for student_id, grade in course.export_grades().items():
            self.counts["final" if "/" in grade else grade] += 1
            if "/" in grade:
                exported = tuple(map(float, grade.split("/")))
                expected = model.compute_score(student_id)
                assert exported == pytest.approx(expected, abs=0.006), student_id

        manual_scores = {
            (*key, score)
            for scores in (model.manual_scores, *model.scores_by_text.values())
            for key, score in scores.items()
            if score is not None
        }
        assert manual_scores <= course.get_stored_manual_scores()

        files, _ = course.snapshot_state()
        assert {text.encode() for text in self.imported_texts} <= set(files.values())
        for path, content in files.items():
            if content and path.relative_to(course.root).parts[0] in STUDENT_VISIBLE_DIRECTORIES:
                assert b"SECRET" not in content and b"MODEL" not in content, path

    def run_steps(self):
        weights = {
            **dict.fromkeys([self.edit_source, self.grade_submissions], 5),
            **dict.fromkeys(
                [self.release_assignment, self.set_manual_scores, self.resolve_reviews], 3
            ),
            **dict.fromkeys(
                [self.submit_by_exchange, self.import_from_canvas, self.upload_to_canvas], 2
            ),
            **dict.fromkeys([self.make_authoring_error, self.undo_import], 1),
            **dict.fromkeys([self.grant_extension, self.generate_reports], 1),
            **dict.fromkeys([self.postpone_due_date, self.edit_canvas_grade], 0.5),
        }
        for step in self.rng.choices(list(weights), list(weights.values()), k=STEP_COUNT):
            self.log.append(step.__name__)
            step()
            self.assert_invariants()
            self.counts["steps"] += 1


def test_final_scores_match_the_model_and_nothing_is_lost_or_leaked(tmp_path):
    deadline = time.monotonic() + 60 * float(os.environ.get("TERM_MINUTES", 0))
    counts = Counter()
    for seed in itertools.count(int(os.environ.get("TERM_SEED", 0))):
        simulation = TermSimulation(tmp_path / str(seed), seed)
        try:
            simulation.run_steps()
        except BaseException as error:
            error.add_note(f"TERM_SEED={seed}: {', '.join(simulation.log)}")
            raise
        counts += simulation.counts + Counter(terms=1)
        print(seed, dict(counts), flush=True)
        if time.monotonic() > deadline:
            break
    assert counts["final"] > counts["steps"] / 4
