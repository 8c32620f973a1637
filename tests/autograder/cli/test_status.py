"""`autograder status` through the life of an assignment."""

from tests.support.assignments import create_doubling_question as create_question
from tests.support.notebooks import create_essay_cell


def get_next_command(course):
    return course.run("status", "ps").partition("Next: ")[2].strip()


def test_status_names_the_next_command_at_each_stage(course):
    course.select_assignment("draft").write_source(*create_question(5, 50))
    course.release(*create_question(1, 10), create_essay_cell("why"))
    assert (
        course.run("status") == "Released, with no submissions (1): ps\nNot released (1): draft\n"
    )
    assert get_next_command(course) == "autograder import ps PATH"

    course.submit("ana", {"a1": 20, "why": "Since."})
    course.submit("ben", {"a1": 20})
    course.submit_file("cy", "not a notebook")
    assert get_next_command(course) == "autograder grade ps"
    course.grade()
    state = course.snapshot_state()
    output = course.run("status")
    assert course.snapshot_state() == state
    assert "ps: 1 graded, 1 awaiting manual marks, 1 needs review." in output
    assert "Needs review (1): cy\n    a.ipynb cannot be read" in output
    assert get_next_command(course) == "autograder reviewed ps STUDENT"
    course.set_manual_scores("cy", t1=0, why=0)
    assert get_next_command(course) == "autograder marking ps"
    course.set_manual_grade("ana", "why", 2)
    assert get_next_command(course).startswith("autograder feedback ps")

    course.write_source(*create_question(1, 11), create_essay_cell("why"))
    course.grade()
    assert get_next_command(course).startswith("autograder release ps --corrected t1@3")
    assert "no assignment 'sp'" in course.run_rejected("status", "sp")
