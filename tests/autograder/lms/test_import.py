"""`autograder import`: download layouts, rosters, resubmissions and invalid archives."""

import io
import random
import unicodedata
import zipfile

import openpyxl
import pytest

from autograder.lms import download
from tests.support.files import create_zip, write_file

EARLIER_DATE, LATER_DATE = (2030, 1, 1, 0, 0, 0), (2030, 1, 5, 0, 0, 0)


@pytest.fixture
def course(arithmetic_course):
    return arithmetic_course


# By layout: the files of a download, and the expected files in `submitted/`.
LAYOUTS = {
    "canvas": (
        {
            "garciaana_11_501_sums-2.ipynb": "a",
            "garciaana_11_502_helpers-1.py": "h",
            "o_neilsam_12_503_my_2_sums (1).ipynb": "b",
            "山田太郎_13_504_work.zip": create_zip(
                {"w/sums.ipynb": "c", "w/data/x.csv": "d", "__MACOSX/w/._sums.ipynb": "junk"}
            ),
            "anon_aB3x9_505_sums.ipynb": "e",
            "lee_15_text.html": "f",
            "2pac_16_17_18_sums.ipynb": "g",
        },
        {
            "11/sums.ipynb": "a",
            "11/helpers.py": "h",
            "12/my_2_sums (1).ipynb": "b",
            "13/sums.ipynb": "c",
            "13/data/x.csv": "d",
            "anon_aB3x9/sums.ipynb": "e",
            "15/text.html": "f",
            "16/18_sums.ipynb": "g",
        },
    ),
    "moodle": (
        {
            "Ana García_71_assignsubmission_file_/sums.ipynb": "a",
            "Ana García_71_assignsubmission_onlinetext_/onlinetext.html": "t",
            "प्रिया शर्मा_72_assignsubmission_file/w/sums.ipynb": "b",
            "Sam O'Neil_73_assignsubmission_file_final.zip": create_zip(
                {"inner.zip": create_zip({"sums.ipynb": "c", "data.zip": create_zip({})})}
            ),
            "Participant_74_assignsubmission_file_sums.ipynb": "d",
            "Li Wei_75_assignsubmission_file/sums.ipynb": "e",
            "Li Wei_76_assignsubmission_file/sums.ipynb": "f",
            "Li Wei_76_assignsubmission_file/.ipynb_checkpoints/sums-checkpoint.ipynb": "junk",
        },
        {
            "ana-garcía/sums.ipynb": "a",
            "ana-garcía/onlinetext.html": "t",
            "प्रिया-शर्मा/sums.ipynb": "b",
            "sam-o-neil/sums.ipynb": "c",
            "sam-o-neil/data.zip": create_zip({}).decode(),
            "participant-74/sums.ipynb": "d",
            "li-wei-75/sums.ipynb": "e",
            "li-wei-76/sums.ipynb": "f",
        },
    ),
    "blackboard": (
        {
            "Lab 1_rvega_attempt_2027-01-05-09-15-02_sums.ipynb": "old",
            "Lab 1_rvega_attempt_2027-01-05-21-40-11_sums.ipynb": "a",
            "Lab 1_t_oka_attempt_2027-01-05-10-00-00.txt": "Name: Tayo Okafor (t_oka)",
            "Lab 1_t_oka_attempt_2027-01-05-10-00-00_w.zip": create_zip({"w/sums.ipynb": "b"}),
        },
        {
            "rvega/sums.ipynb": "a",
            "t_oka/sums.ipynb": "b",
            "t_oka/blackboard-receipt.txt": "Name: Tayo Okafor (t_oka)",
        },
    ),
    "brightspace": (
        {
            "40112-9001 - Rosa Vega - Jan 5, 2027 115 PM/sums.ipynb": "old",
            "40112-9001 - Rosa Vega - Jan 5, 2027 1102 PM/sums.ipynb": "a",
            "40377-9001 - Tayo Okafor - Jan 6, 2027 801 AM - sums.ipynb": "b",
            "index.html": "",
        },
        {"rosa-vega/sums.ipynb": "a", "tayo-okafor/sums.ipynb": "b"},
    ),
    "folder": (
        {
            "ana.ipynb": "a",
            "ben_sums.ipynb": "b",
            "ps1-student-1.ipynb": "c",
            "dee/sums.ipynb": "d",
            "eve/ps1/sums.ipynb": "e",
            "eve/ps1/timestamp.txt": "2026-02-01 10:00:00 UTC",
            "Фёдор.zip": create_zip({"sums.ipynb": "f", "timestamp.txt": "2020-01-01"}),
            "gus_2027_01_x.ipynb": "g",
            ".DS_Store": "junk",
        },
        {
            "ana/sums.ipynb": "a",
            "ben/sums.ipynb": "b",
            "student-1/sums.ipynb": "c",
            "dee/sums.ipynb": "d",
            "eve/sums.ipynb": "e",
            "eve/timestamp.txt": "2026-02-01 10:00:00 UTC",
            "Фёдор/sums.ipynb": "f",
            "gus_2027_01_x/sums.ipynb": "g",
        },
    ),
}


class ZipInfoWithoutUtf8Flag(zipfile.ZipInfo):
    def _encodeFilenameFlags(self):
        return self.filename.encode(), self.flag_bits


@pytest.mark.parametrize("packaging", ["zip", "directory", "nested", "macos"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_is_detected_and_import_is_idempotent(course, layout, packaging):
    files, expected = LAYOUTS[layout]
    source = course.root.parent / "download"
    if packaging == "directory":
        for name, content in files.items():
            write_file(source / name, content)
    elif packaging == "macos":
        with zipfile.ZipFile(source, "w") as archive:
            for name, content in files.items():
                archive.writestr(
                    ZipInfoWithoutUtf8Flag(unicodedata.normalize("NFD", name)), content
                )
    else:
        entries = {"week 1/all.zip": create_zip(files)} if packaging == "nested" else files
        write_file(source, create_zip(entries))

    def get_mtimes():
        return {p: p.stat().st_mtime_ns for p in course.root.glob("[sig]*/**/*") if p.is_file()}

    course.run("import", "ps1", source)
    assert course.read_submitted_files() == expected
    state_before = get_mtimes(), course.get_students()
    output = course.run("import", "ps1", source)
    assert (get_mtimes(), course.get_students()) == state_before
    assert "unchanged." in output and " new" not in output


@pytest.mark.parametrize(
    "first, second",
    [
        ("ana_11_501_sums.ipynb", "ana_11_777_sums-1.ipynb"),
        ("Ana B_71_assignsubmission_file/sums.ipynb",) * 2,
        ("ana.ipynb",) * 2,
    ],
)
@pytest.mark.parametrize("in_order", [True, False])
def test_latest_upload_is_current_and_the_earlier_is_archived(course, first, second, in_order):
    downloads = [({first: "old"}, EARLIER_DATE), ({second: "new"}, LATER_DATE)]
    for files, date in (downloads if in_order else downloads[::-1]) * 2:
        course.import_files(files, date=date)
    assert list(course.read_submitted_files().values()) == ["new"]
    assert course.read_archived_uploads() == ["old"]
    course.import_files({first: "old"}, "--replace", date=EARLIER_DATE)
    assert list(course.read_submitted_files().values()) == ["old"]
    assert "new" in course.read_archived_uploads()


def test_two_uploads_by_one_student_in_one_download(course):
    course.import_files({"ana_11_900_sums-1.ipynb": "new", "ana_11_1_sums.ipynb": "old"})
    course.import_files({"ben (2).ipynb": "new", "ben.ipynb": "older"})
    assert course.read_submitted_files() == {"11/sums.ipynb": "new", "ben/sums.ipynb": "new"}
    assert course.read_archived_uploads() == ["old", "older"]


def test_collected_and_repaired_submissions_are_preserved(course):
    course.submit_file("ana", "collected")
    course.import_files({"ana.ipynb": "broken"})
    course.submit_file("ana", "repaired")
    course.import_files({"ana.ipynb": "broken"})
    assert course.read_submitted_files() == {"ana/sums.ipynb": "repaired"}
    assert course.read_archived_uploads() == ["collected"]


def test_lateness_comes_only_from_the_lms(course):
    files = {
        "ana_11_1_sums.ipynb": "a",
        "ben_LATE_12_2_sums.ipynb": "b",
        "ben_LATE_12_3_timestamp.txt": "2001-01-01",
        "LATE_anon_x1_4_sums.ipynb": "c",
    }
    assert "Marked late (2): 12, anon_x1" in course.import_files(files)
    assert not [path for path in course.read_submitted_files() if "timestamp" in path]
    on_time = {name.replace("ben_LATE", "ben"): data for name, data in files.items()}
    assert "Marked late (1): anon_x1" in course.import_files(on_time)


def test_moodle_worksheet_provides_ids_and_lateness(course):
    worksheet = course.write_table(
        "Identifier,Full name,Email address,Status,Grade\n"
        "Participant 71,Li Wei,li1@example.org,Submitted for grading - 1 day 2 hours late,\n"
        "Participant 72,Li Wei,li2@example.org,Submitted for grading,\n"
        "Participant 73,Sam Lee,sam@example.org,No submission - Assignment is overdue by: 1 day,\n",
    )
    files = {f"Li Wei_{n}_assignsubmission_file/sums.ipynb": str(n) for n in (71, 72)}
    assert "no submission (1): sam@example.org" in course.import_files(files, "--roster", worksheet)
    course.import_files(files)
    assert course.read_submitted_files() == {
        "li1@example.org/sums.ipynb": "71",
        "li1@example.org/timestamp.txt": "2026-03-02 14:00:00.000000 UTC",
        "li2@example.org/sums.ipynb": "72",
    }


def test_student_id_is_stable_across_moodle_participant_numbers(course):
    with course.open_gradebook() as gradebook:
        gradebook.add_student("agarcia", first_name="Ana", last_name="García")
    files = {"García Ana_9071_assignsubmission_file/sums.ipynb": "a"}
    course.import_files(files)
    course.import_files({**files, "Ana García_9072_assignsubmission_file/sums.ipynb": "namesake"})
    expected = {"agarcia/sums.ipynb": "a", "agarcia-9072/sums.ipynb": "namesake"}
    assert course.read_submitted_files() == expected


ROSTERS = {
    "plain": "id,name,email\n011,Zoë García,z@example.org\n12,Sam Lee,\n".encode(),
    "excel in Europe": "Class list;;\r\n;;\r\nE-Mail;Name;Student ID\r\n"
    "z@example.org;García, Zoë;011\r\n;;\r\n;Lee, Sam;12,0\r\n".encode("cp1252"),
    "unicode text": " ID \tFirst Name\tSURNAME\tEmail\n'011\tZoë\tGarcía\tz@example.org\n"
    "12\tSam\tLee\n".encode("utf-16"),
    "xlsx": None,
}


@pytest.mark.parametrize("roster_format", ROSTERS)
def test_roster_in_spreadsheet_formats(course, roster_format):
    roster = course.root / "roster"
    if ROSTERS[roster_format]:
        write_file(roster, ROSTERS[roster_format])
    else:
        workbook = openpyxl.Workbook()
        workbook.active.append(["Notes"])
        sheet = workbook.create_sheet()
        for row in (["Class"], [], [None, "ID", "Name", "Email"]):
            sheet.append(row)
        sheet.append([None, 11, "Zoë García", "z@example.org"])
        sheet.append([None, 12.0, "Sam Lee"])
        sheet["B4"].number_format = "000"
        workbook.save(roster)
    files = {"z_11_1_sums.ipynb": "a", "who_99_2_sums.ipynb": "b"}
    output = course.import_files(files, "--roster", roster)
    assert course.read_submitted_files() == {"011/sums.ipynb": "a", "99/sums.ipynb": "b"}
    assert course.get_students()["011"] == ("Zoë", "García", "z@example.org")
    assert "who is not on the roster" in output and "no submission (1): 12" in output


@pytest.mark.parametrize(
    "path, username",
    [
        ("Lab 1_rvega_attempt_2027-01-05-09-15-02_sums.ipynb", "rvega"),
        ("40112-9001 - Rosa Vega - Jan 5, 2027 915 AM/sums.ipynb", "#rvega"),
    ],
    ids=["blackboard", "brightspace"],
)
def test_download_is_matched_to_usernames_in_a_roster(course, path, username):
    roster = course.write_table(f"Username,Last Name,First Name\n{username},Vega,Rosa\n")
    assert "With no submission time: 1" in course.import_files({path: "a"}, "--roster", roster)
    assert course.read_submitted_files() == {"rvega/sums.ipynb": "a"}


def test_later_roster_adds_names_without_duplicating_students(course):
    course.import_files({"z_11_1_sums.ipynb": "a"})
    roster = course.write_table("username,canvas id,name\nzoe,11,Zoë García\n")
    course.import_files({"z_11_1_sums.ipynb": "a"}, "--roster", roster)
    assert course.get_students() == {"11": ("Zoë", "García", None)}


@pytest.mark.parametrize(
    "roster, message",
    [
        ("name,year\nZoë,1\n", "no column of ids"),
        ("id,name\n11,Zoë\n11,Sam\n", "gives the id '11' to"),
        ("id,name\n1.23457E+11,Zoë\n", "rounded the id"),
        ("id,name\n5,Zoë\n", "Nobody in the download"),
        (create_zip({"x": "y"}), "not an Excel workbook"),
    ],
)
def test_invalid_roster_is_rejected_and_nothing_is_imported(course, roster, message):
    options = ["--roster", course.write_table(roster)]
    assert message in course.import_files({"z_11_1_sums.ipynb": "a"}, *options, succeeds=False)
    assert not course.read_submitted_files() and not course.get_students()


@pytest.mark.parametrize("matched_name", ["ana_11_1_sums.ipynb", "ana.ipynb"])
def test_unmatched_files_are_listed_and_archived(course, matched_name):
    output = course.import_files({matched_name: "a", "sums (1).ipynb": "whose?", "notes.txt": "n"})
    assert "sums (1).ipynb" in output and "notes.txt" in output
    assert list(course.read_submitted_files().values()) == ["a"]
    assert course.read_archived_uploads() == ["n", "whose?"]


@pytest.mark.parametrize("path", ["../../x.ipynb", "/x/y.ipynb", "a\\..\\..\\x", "C:\\x.ipynb"])
def test_path_traversal_is_rejected(course, path):
    assert "leaves its directory" in course.import_files(
        {"ana.ipynb": "a", path: "x"}, succeeds=False
    )
    assert not course.read_submitted_files()


def test_path_traversal_after_an_lms_prefix_is_sanitized(course):
    course.import_files({"A_1_assignsubmission_file_../x": "x", "b_2_3_..": "y"})
    assert course.read_submitted_files() == {"a/unnamed/x": "x", "2/unnamed": "y"}


def test_corrupt_zip_affects_only_its_own_student(course):
    rng, valid_zip = random.Random(0), create_zip({"w/sums.ipynb": "x" * 50, "w/b.py": "y"})
    files = {}
    for n in range(300):
        content = bytearray(valid_zip)
        for _ in range(3):
            content[rng.randrange(len(content))] = rng.randrange(256)
        files[f"s_{n}_1_work.zip"] = bytes(content)
    course.import_files(files)
    assert len(list(course.root.glob("submitted/*/ps1"))) == 300


def test_corrupt_zstandard_zip_is_listed(course):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("sums.ipynb", "x" * 50)
    content = buffer.getvalue().replace(b"\x28\xb5\x2f\xfd", bytes(4))  # The frame's magic number
    output = course.import_files({"s_1_1_work.zip": content, "ana_11_2_sums.ipynb": "a"})
    assert "s_1_1_work.zip is not a zip, or is damaged" in output


def test_symbolic_links_are_not_followed(course, tmp_path):
    write_file(tmp_path / "in/ana/sums.ipynb", "a")
    (tmp_path / "in/ana/key.ipynb").symlink_to(course.get_source_path())
    (tmp_path / "in/ben").symlink_to(course.source_directory)
    assert course.run("import", "ps1", tmp_path / "in").count("not followed") == 2
    assert course.read_submitted_files() == {"ana/sums.ipynb": "a"}


def create_zip_with_declared_size(size, files):
    """Return a zip whose central directory declares `size` bytes for every file."""
    content, offset = bytearray(create_zip(files)), 0
    while (offset := content.find(b"PK\x01\x02", offset + 1)) > 0:
        content[offset + 24 : offset + 28] = size.to_bytes(4, "little")
    return bytes(content)


def test_invalid_student_zip_does_not_abort_the_import(course):
    nested_zip = create_zip({"sums.ipynb": "x"})
    for _ in range(download.MAX_DEPTH):
        nested_zip = create_zip({"again.zip": nested_zip})
    zips_by_message = {
        "leaves its directory": create_zip({"../sums.ipynb": "x"}),
        "more than 500 MB": create_zip_with_declared_size(2**30, {"sums.ipynb": "x"}),
        "damaged": create_zip({"sums.ipynb": "x"})[:40],
        "zips deep": nested_zip,
    }
    files = {f"s_{i}_1_work.zip": content for i, content in enumerate(zips_by_message.values())}
    output = course.import_files({**files, "ana_11_1_sums.ipynb": "a"})
    assert all(message in output for message in zips_by_message)
    suffixes = {p.parent.parent.name: p.suffix for p in course.root.glob("submitted/*/ps1/*")}
    assert suffixes == {"0": ".zip", "1": ".zip", "2": ".zip", "3": ".zip", "11": ".ipynb"}


def test_oversized_download_is_rejected_before_extraction(course):
    content = create_zip_with_declared_size(3 * 2**30, {f"s{i}.ipynb": "x" for i in range(4)})
    path = write_file(course.root / "big.zip", content)
    assert "more than 10,240 MB" in course.run("import", "ps1", path, succeeds=False)


def test_invalid_arguments_are_explained(course):
    assert "not a zip" in course.run("import", "ps1", "nbgrader_config.py", succeeds=False)
    assert "it has: ps1" in course.run("import", "ps2", "release", succeeds=False)
    assert "the course itself" in course.run("import", "ps1", ".", succeeds=False)
    assert "says whose it is" in course.import_files({"sums.ipynb": "a"}, succeeds=False)


def test_random_names_never_lose_or_misattribute_a_file(course):
    rng = random.Random(0)
    fragments = ["a", "_", "7", " ", ".", "é", "山", "*", "<b>", '"', "-1", "%", "[x]", "LATE", "ا"]

    def draw_name():
        return "".join(rng.choices(fragments, k=rng.randint(1, 5))).replace("._", "-")

    files = {}
    for n in range(80):
        for k in range(3):
            directory = f"{draw_name()} _{n}_assignsubmission_file"
            files[f"{directory}/{draw_name()}{k}{rng.choice(['.ipynb', ''])}"] = f"{n}:{k}"
    course.import_files(files)
    submitted = course.read_submitted_files()
    assert sorted([*submitted.values(), *course.read_archived_uploads()]) == sorted(files.values())
    owners = {(path.split("/")[0], content.split(":")[0]) for path, content in submitted.items()}
    assert len(owners) == len({student_id for student_id, _ in owners}) == 80


def test_canvas_test_student_is_not_enrolled(course):
    roster = course.write_table(
        "Student,ID,SIS User ID,SIS Login ID,Section\n"
        '"García, Zoë",11,900011,zoe,A\n'
        f'"Student, Test",99,,{"5e" * 20},A\n'
    )
    course.import_files({"zoe_11_101_sums.ipynb": course.fill_notebook_json()}, "--roster", roster)
    assert list(course.get_students()) == ["zoe"]
