"""Reading never writes, the stored format is pinned, and a failed change has no effect."""

import errno
import os
import shutil
from pathlib import Path

import msgspec
import pytest

from autograder import load_course, read_results, review_reasons
from autograder.errors import StorageError
from autograder.storage import records
from autograder.storage.assignments import create_assignment
from autograder.storage.store import read_store
from tests.support.course import Course
from tests.support.files import write_file

FIXTURES_DIRECTORY = Path(__file__).parents[2] / "fixtures" / "courses"
STORED_KEYS = {
    "AnswerRevision": "grades applied conflict",
    "AppliedGrade": "grader score comment",
    "ArchivedGrade": "cell_id manual_score extra_credit comment confirmed_points",
    "ExportRecord": "grades is_edited_in_lms",
    "GradeArchive": "detached by_work_digest",
    "GradeConflict": "timestamps_ms formgrader_score",
    "GradingRecord": "files_digest work_digest plan_digest scoring_inputs_id version_number "
    "missing_questions grading_reasons identity_reasons release_reasons notes is_unscored "
    "typed_id score_depends_on_id needs_id_check accepted_lateness",
    "ImportRecord": "source_name student_ids uploads aliases unmatched previous_directories "
    "previous_timestamps previous_students is_reversible is_undone",
    "ScoringInputs": "runs points missing_questions review_if_lost review_always",
    "ScoringRun": "cells support_digest ignored_stderr review_if_higher review_if_different",
    "SheetAnswer": "student_id cell_id assigned_grader revisions",
    "SheetGrade": "timestamp_ms points item_names adjustment starts_from_full comment is_overruled",
    "SheetSettings": "secret graders shows_names renamed_items",
    "StudentRecord": "id first_name last_name email lms_user_id",
    "UploadRecord": "digest lms order is_late seconds_late due_date extended_until timestamp_text "
    "feedback_filename earlier_digests truncated_seconds unknown_status local_time",
}


@pytest.fixture
def legacy_course(tmp_path):
    shutil.unpack_archive(FIXTURES_DIRECTORY / "0.2.0/course.tar.xz", tmp_path, filter="data")
    return Course(tmp_path / "course")


def test_renaming_a_field_cannot_change_the_stored_keys_unnoticed():
    structs = {
        name: " ".join(value.__struct_encode_fields__)
        for name, value in vars(records).items()
        if isinstance(value, type) and issubclass(value, msgspec.Struct) and name != "Struct"
    }
    assert structs == STORED_KEYS


def test_reading_commands_leave_the_gradebook_byte_identical(course):
    course.write_config("c.LatePolicy.percent_per_day = 10")
    course.run("due", "ps", "2027-02-05 17:00 UTC")
    course.submit("ana", {"a1": 20}, timestamp="2027-02-06 00:00:00 UTC")
    course.grade()
    course.set_manual_grade("ana", "t2", 1)
    gradebook = (course.root / "gradebook.db").read_bytes()
    assert course.export_grades() == {"ana": "1.8/2"}
    for command in ("feedback", "report", "similar", "due"):
        course.run(command, "ps")
    assert read_results(load_course(course.root), "ps").students["ana"].late_penalty == 0.2
    assert (course.root / "gradebook.db").read_bytes() == gradebook


def test_write_through_a_read_store_is_rejected(course):
    with pytest.raises(StorageError), read_store(load_course(course.root)) as store:
        create_assignment(store, "other")


def test_rewording_a_review_reason_does_not_reopen_a_closed_review(course, monkeypatch):
    course.submit_file("ana", "not a notebook")
    course.submit("ben", {"a1": "import absent_module\nx1 = absent_module.x", "a2": 40})
    assert set(course.grade_and_export().values()) == {"needs review"}
    course.run("reviewed", "ps", "ben")
    for code, template in review_reasons.MESSAGE_TEMPLATES.items():
        monkeypatch.setitem(review_reasons.MESSAGE_TEMPLATES, code, f"Reworded. {template}")
    assert "ana: Reworded." in course.grade("--force")
    assert course.export_grades() == {"ana": "needs review", "ben": "1/2"}


def test_interrupted_grading_gives_no_final_score_before_ids_are_compared(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    course = Course.create(tmp_path / "course", metadata={"autograder": {"unique": "ID"}})
    for student_id in ("ana", "ben"):
        course.submit(student_id, {}, "ID = 'ana'")
    with monkeypatch.context() as patch:
        patch.setattr("autograder.grading.autograde.check_typed_ids", interrupt)
        course.run("grade", "ps", succeeds=False)
    assert set(course.export_grades().values()) == {"not graded yet"}
    assert "2 unchanged" in course.grade()
    assert set(course.export_grades().values()) == {"needs review"}


def test_reformatting_a_test_keeps_scores_final(course):
    course.submit("ana", {"a1": 20})
    course.grade()
    course.replace_in_source("assert x1 == 20, 'SECRET'", "assert (x1==20), 'SECRET'  # Comment")
    assert course.export_grades() == {"ana": "1/2"}


def test_import_that_cannot_move_a_directory_keeps_the_submission(course, monkeypatch):
    course.import_files({"x_1_1_a.ipynb": course.fill_notebook_json()})
    download = course.write_download({"x_1_2_a.ipynb": course.fill_notebook_json({"a1": 20})})
    rename = os.rename

    def deny_rename(source, target):
        if Path(source) == course.root / "submitted/1/ps":
            raise PermissionError(errno.EACCES, "Permission denied", str(source))
        rename(source, target)

    monkeypatch.setattr(os, "rename", deny_rename)
    assert "Permission denied" in course.run_rejected("import", "ps", download)


@pytest.mark.parametrize("fails", [False, True])
def test_submitted_directory_on_another_file_system(course, monkeypatch, fails):
    course.import_files({"x_1_1_a.ipynb": course.fill_notebook_json()})
    download = course.write_download({"x_1_2_a.ipynb": course.fill_notebook_json({"a1": 20})})
    rename = os.rename

    def rename_within_one_file_system(source, target):
        if len({"submitted" in Path(path).parts for path in (source, target)}) == 2:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        rename(source, target)

    def fail_to_append(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "rename", rename_within_one_file_system)
    if fails:
        monkeypatch.setattr("autograder.lms.importer.append_import", fail_to_append)
        assert "No space left" in course.run_rejected("import", "ps", download)
    else:
        course.run("import", "ps", download)
        assert list(course.read_submitted_files()) == ["1/a.ipynb"]
        assert course.grade_and_export() == {"1": "1/2"} and course.read_archived_uploads()


def test_damaged_ledger_fails_the_migration_and_changes_nothing(legacy_course):
    ledger = max(legacy_course.root.glob("imported/*/ledger.json"))
    write_file(ledger, ledger.read_text()[:-20])
    assert "ledger.json is damaged" in legacy_course.run_rejected("export")


def test_damaged_table_fails_the_migration_and_changes_nothing(legacy_course):
    legacy_course.query("update autograder_marking set register = '{}'")
    assert "nothing was changed" in legacy_course.run_rejected("export")
    assert not legacy_course.query("select 1 from sqlite_master where name = 'autograder_schema'")


def test_migration_needs_no_graded_copies(legacy_course):
    backup = legacy_course.copy_to(legacy_course.root.with_name("backup"))
    shutil.rmtree(backup.root / "autograded")
    assert backup.export_rows() == legacy_course.export_rows()


def test_newer_schema_is_rejected(course):
    course.query("update autograder_schema set version = 99")
    assert "schema version 99" in course.run_rejected("due", "ps")
