"""An import never merges, splits or invents students, and it can be undone."""

from tests.support.assignments import create_doubling_question
from tests.support.files import read_text_files


def write_moodle_download(course, participants, answers=None):
    notebook = course.fill_notebook_json(answers)
    paths = [f"{participant}_assignsubmission_file/a.ipynb" for participant in participants]
    return course.write_download(dict.fromkeys(paths, notebook))


def test_download_of_another_assignment_is_rejected(course):
    other = course.select_assignment("other")
    other.release(*create_doubling_question(7, 70), *create_doubling_question(8, 80))
    download = write_moodle_download(other, ["A B_1"])
    assert "notebooks of other" in course.run_rejected("import", "ps", download)


def test_replacing_a_mistaken_moodle_download_keeps_student_ids(course):
    download = write_moodle_download(course, ["Ana G_1", "Ben H_2", "Cy I_3"], {"a1": 0})
    course.run("import", "ps", download)
    course.grade()
    download = write_moodle_download(course, ["Ana G_11", "Ben H_12"], {"a1": 20})
    assert "another Moodle assignment" in course.run_rejected("import", "ps", download)
    output = course.run("import", "ps", download, "--replace")
    assert "mistaken download had work of theirs (1): cy-i" in output
    assert course.grade_and_export() == {"ana-g": "1/2", "ben-h": "1/2", "cy-i": "not submitted"}
    rows = course.export_rows("--format", "moodle")
    assert [row["Identifier"][-2:] for row in rows] == ["11", "12"]


def test_imports_are_undone_in_reverse_order_without_data_loss(course):
    course.run("import", "ps", write_moodle_download(course, ["Ana G_1"], {"a1": 20}))
    first_files = read_text_files(course.root / "submitted")
    download = write_moodle_download(course, ["Ana G_1", "Stranger S_2"], {"a2": 40})
    course.run("import", "ps", download)
    course.grade()
    course.set_manual_grade("stranger-s", "t1", 0.5)
    assert "No longer enrolled (1): stranger-s" in course.run("import", "ps", "--undo")
    assert read_text_files(course.root / "submitted") == first_files
    assert course.grade_and_export() == {"ana-g": "1/2"}
    assert len(read_text_files(course.root / "imported/ps/undone")) == 2
    course.run("import", "ps", "--undo")
    assert course.get_students() == {} and not list(course.root.glob("submitted/*"))
    assert "No import" in course.run_rejected("import", "ps", "--undo")

    course.run("import", "ps", write_moodle_download(course, ["Stranger S_2"], {"a2": 40}))
    course.grade()
    course.run("reviewed", "ps", "stranger-s", "--marks")
    assert course.export_grades() == {"stranger-s": "1.5/2"}


def test_reversed_name_is_a_different_student(course):
    other = course.select_assignment("other")
    other.release(*create_doubling_question(7, 70))
    course.run("import", "other", write_moodle_download(other, ["Li Yang_1"]))
    download = write_moodle_download(course, ["Yang Li_2"])
    assert "apart from li-yang" in course.run("import", "ps", download)
    assert list(course.get_students()) == ["li-yang", "yang-li"]


def test_duplicate_name_is_ambiguous_until_matched(course):
    roster = course.write_table("id,name\n71,Li Wei\n72,Li Wei\n73,Sam Lee\n")
    download = write_moodle_download(course, ["Li Wei_71", "Sam Lee_9"], {"a1": 20})
    assert "Li Wei (71) may be 71 or 72" in course.run("import", "ps", download, "--roster", roster)
    assert "may be 71 or 72" in course.run("import", "ps", download)
    course.grade()
    expected = {"71": "not graded yet", "72": "not graded yet", "73": "1/2"}
    assert course.export_grades("--missing-as-zero") == expected
    course.run("import", "ps", download, "--match", "71=72")
    course.grade()
    assert course.export_grades("--missing-as-zero") == {"71": "0/2", "72": "1/2", "73": "1/2"}


def test_student_id_is_extracted_from_a_filename(course):
    roster = course.write_table("id\ncwu\nana\nben\nli\n")
    stems = ["cwu_ps_final", "PS - ana v2", "li_wei", "zed_ps_final"]
    files = {f"{stem}.ipynb": course.fill_notebook_json({"a1": 20}) for stem in stems}
    assert "li_wei may be li" in course.import_files(files, "--roster", roster)
    assert sorted(path.name for path in course.root.glob("submitted/*")) == ["ana", "cwu", "zed"]
