"""Tables as people save them, through the command line and the function."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
from datetime import date, datetime

import duckdb
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from mlstrategy.audit import AuditError, audit
from mlstrategy.audit.readers import archives
from mlstrategy.cli import main


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    score, city = rng.random(240).round(3), rng.choice(["Zürich", "São Paulo"], 240)
    label = (rng.random(240) < score).astype(int)
    return pd.DataFrame(
        {
            "label": label,
            "score": score,
            "split": np.repeat(["train", "dev"], 120),
            "patient": np.arange(240) // 3,
            "date": pd.date_range("2026-01-01", periods=240),
            "human": np.where(rng.random(240) < 0.5, label, np.nan),
            "city": city,
            "income": rng.integers(500, 5000, 240),
        }
    )


def extract_numbers(found):
    slices = [(each.value.casefold(), each.rows, each.error) for each in found.slices]
    return found.diagnosis, found.auc, found.calibration, found.periods, sorted(slices)


def respell_labels(table, yes, no):
    return table.assign(label=table.label.map({1: yes, 0: no}))


def format_csv(table, **options):
    return table.to_csv(index=False, **options)


def encode_json(table, **options):
    return table.to_json(orient="records", date_format="iso", **options).encode()


def encode_workbook(sheets, **options):
    with pd.ExcelWriter(buffer := io.BytesIO(), engine="openpyxl") as writer:
        for name, sheet in sheets.items():
            sheet.to_excel(writer, sheet_name=name, index=False, **options)
    return buffer.getvalue()


def encode_zip(members):
    with archives.zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


ENCODERS = {
    "JSON Lines": lambda t: encode_json(t, lines=True),
    "JSON Lines with a BOM": lambda t: b"\xef\xbb\xbf" + encode_json(t, lines=True),
    "JSON array": lambda t: encode_json(t, indent=2),
    "xlsx": lambda t: encode_workbook({"data": t}),
    "xlsx with an offset table": lambda t: encode_workbook(
        {"about": pd.DataFrame({"author": ["me"]}), "data": t}, startrow=2, startcol=1
    ),
    "gzip": lambda t: gzip.compress(format_csv(t).encode()),
    "bzip2": lambda t: bz2.compress(format_csv(t).encode()),
    "xz": lambda t: lzma.compress(format_csv(t).encode()),
    "Zstandard": lambda t: archives.zstd.compress(encode_json(t, lines=True)),
    "zip": lambda t: encode_zip({"a/t.csv": format_csv(t), "__MACOSX/a/._t.csv": ""}),
    "repeated header": lambda t: (format_csv(t[:100]) + format_csv(t[100:])).encode(),
    "mixed line endings": lambda t: format_csv(t).replace("\n", "\r\n", 50).encode(),
    "space before quotes": lambda t: format_csv(t, quoting=1).replace('","', '", "').encode(),
    "plain": lambda t: format_csv(t).encode(),
    "with pandas' index": lambda t: t.to_csv().encode(),
    "Excel, UTF-8": lambda t: format_csv(t, lineterminator="\r\n").encode("utf-8-sig"),
    "Excel, German": lambda t: format_csv(t, sep=";", decimal=",", date_format="%d.%m.%Y").encode(
        "cp1252"
    ),
    "Excel, Unicode text": lambda t: format_csv(t, sep="\t").encode("utf-16"),
    "US dates": lambda t: format_csv(t, date_format="%m/%d/%y 12:00 AM").encode(),
    "month names": lambda t: format_csv(t, date_format="%b %d, %Y").encode(),
    "title and gaps": lambda t: ("Score,,\n\n" + format_csv(t).replace("\n", "\n,,\n")).encode(),
    "other names": lambda t: format_csv(
        t.rename(columns={"label": "Y True", "score": " PROB", "patient": "Patient_ID"})
    ).encode(),
    "TRUE and FALSE": lambda t: format_csv(respell_labels(t, "TRUE", "false ")).encode(),
    "formatted numbers": lambda t: format_csv(
        t.assign(score=t.score.map("{:.1%}".format), income=t.income.map("{:,}".format))
    ).encode(),
}


@pytest.mark.parametrize("save", ENCODERS.values(), ids=ENCODERS)
def test_a_saved_file_reads_as_the_table(table, save, tmp_path):
    (tmp_path / "t.csv").write_bytes(save(table))
    assert extract_numbers(audit(tmp_path / "t.csv")) == extract_numbers(audit(table))


@pytest.mark.parametrize("date_type", ["DATE", "TIMESTAMP_NS", "TIMESTAMPTZ"])
def test_parquet_reads_as_the_table(table, date_type, tmp_path):
    table.assign(date=table.date.dt.tz_localize("UTC")).to_csv(tmp_path / "t.csv", index=False)
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'UTC'")
        connection.read_csv(str(tmp_path / "t.csv")).select(
            "* REPLACE (label::BOOLEAN AS label, human::TINYINT AS human, "
            f"patient::UINTEGER AS patient, income::DECIMAL AS income, date::{date_type} AS date)"
        ).write_parquet(str(tmp_path / "t.parquet"))
    assert extract_numbers(audit(tmp_path / "t.parquet")) == extract_numbers(audit(table))


def test_arrays_and_pandas_own_types_read_as_the_table(table):
    arrays = audit(
        label=table.label.tolist(),
        score=np.c_[1 - table.score, table.score],
        split=table.split.astype("category"),
        group=table.patient.to_numpy()[:, None],
        time=[each.to_pydatetime() for each in table.date],
        human=table.human.astype("Int64"),
        slices={"city": table.city, "income": table.income},
    )
    assert (
        extract_numbers(arrays)
        == extract_numbers(audit(table))
        == extract_numbers(audit(table.convert_dtypes()))
    )


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (lambda t: t, {"positive": "SPAM"}),
        (lambda t: t.rename(columns={"score": "p_spam"}), {}),
        (lambda t: t.assign(prediction=np.where(t.score > 0.5, "Spam", "ham")), {}),
    ],
)
def test_the_positive_class_is_named_or_implied(table, change, options):
    named = change(respell_labels(table.drop(columns="human"), "spam", "ham"))
    found = audit(named, **options)
    assert (found.positive, found.auc) == ("spam", audit(table).auc)


def test_a_graders_verdicts_stand_above_an_exact_match():
    results = {
        "expected": ["4", "Paris", "7"],
        "prediction": ["four", "Paris", "8"],
        "Result": ["PASS", "pass", "Fail"],
        "human": [1, 1, 1],
    }
    found = audit(results)
    assert [rung.error for rung in found.diagnosis.rungs] == [1 / 3]
    assert "'human' was not used" in str(found)
    assert audit(results, human="human").diagnosis.rungs[0].name == "human"
    assert audit({"score": [1, 0, 1, 1.0]}).diagnosis.rungs[0].error == 0.25


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label,score\n1,0.2\n\n0,high", "Column 'score', row 4: 'high' is not a number"),
        ("Title\nlabel,score\n1,0.2\n0,1.7", "Column 'score', row 4: '1.7' is not a probability"),
        ("label,pred\n1,1\nNA,0\n,1", "Column 'label', row 3: 'NA' is a missing value.*: 1 more"),
        ("label,pred\ncat,0\ndog,1", "Column 'pred', row 2: '0' is none of the labels"),
        ("label,score\n1,.9\n0,.1\n1,.8\n0,.2\nl,.7", "Column 'label', row 6: 'l' is one of 3"),
        ("label,score\ncat,0.9\ndog,0.2", "--positive"),
        ("label,pred,score\n1,1,.8\n0,0,.9\n0,0,.6", "Column 'score', row 3.*--confidence"),
        ("truth,target,pred\n1,1,1", "'truth', 'target' could be the label. Choose with --label"),
        ("passed,split\n1,train\n0,tset", "Column 'split', row 3: 'tset' is not a set"),
        ("passed\nyes\nmaybe", "Column 'passed', row 3: 'maybe' is not a pass or a fail"),
        ("passed,date\n1,01/02/2027\n0,03/04/2027", "Column 'date', row 2.*--day-first"),
        ("passed,date\n1,13/02/2027\n0,14/02/2027\n0,02/15/2027", "row 4.*with the day first"),
        ("passed,date\n1,2027-01-01\n0,soon", "Column 'date', row 3: 'soon' is not a date"),
        ("passed,date\n1,2027-01-01\n0,", "Column 'date', row 3: the empty cell is not a date"),
        ("passed,user\n1,a\n0,", "Column 'user', row 3: the empty cell is a missing value"),
        ("passed,pred\n1,0", "--label or --passed"),
        ("passed,note\n1,a,b", "Row 2 has 3 cells, and the header has 2"),
        ('passed,note\n1,"a\n0,b', "Row 2 cannot be read"),
        ("label,pred,pred\n1,1,0", "more than one column 'pred'"),
        ("a,b\n1,2", "among 'a', 'b'. Name one with --label"),
        ("label,score\n", "no rows"),
        ("", "empty"),
        ("PAR1 and no more", "Parquet file cannot be read"),
        ("PAR1 and no sense PAR1", "Parquet file cannot be read"),
        ("PK\3\4", "cannot be decompressed"),
        ("passed\n1\n\n0\nmaybe", "Column 'passed', row 5: 'maybe'"),
        ('{"passed": 1}\n{"passed": "maybe"}', "Column 'passed', row 2: 'maybe'"),
        ('{"passed": 1}\n{"passed": \n', "JSON file cannot be read"),
        ('{"passed": 1, "date": "01-02-2027"}', "--day-first"),
        ("ill,score\n1,0.91\n0,0.23", "--label.*--rating"),
        ("rating,pred\n1,1.2\n5,3.3", "--label or --rating"),
        ("y,pred\n1.5,1\n2.5,2\n3.5,1e99", "Column 'pred', row 4.*over the limit"),
        ("passed" + ",x" * 2000, "2,001 columns, and the limit is 2,000"),
    ],
)
def test_bad_input_is_named(text, message, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(AuditError, match=message):
        audit(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b"passed\n1\n")[:-9], "cannot be decompressed"),
        (gzip.compress(b"passed\n" + b"1\n" * 10**5), "decompresses to over"),
        (encode_zip({"a.csv": "passed\n1", "b.csv": ""}), "The zip has 2 files"),
        (encode_zip({"[Content_Types].xml": ""}), "workbook cannot be read"),
        (bytes(range(256)) * 4, "not in a supported format"),
    ],
    ids=range(5),
)
def test_bad_binary_input_is_rejected(content, message, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_DECOMPRESSED_BYTES", 10**5)
    (tmp_path / "t").write_bytes(content)
    with pytest.raises(AuditError, match=message):
        audit(tmp_path / "t")


def test_ambiguous_sheet_must_be_named(tmp_path):
    sheets = {"a": pd.DataFrame({"passed": [1, 0]}), "b": pd.DataFrame({"passed": [1, "maybe"]})}
    (path := tmp_path / "t.xlsx").write_bytes(encode_workbook(sheets, startrow=2))
    assert audit(path, sheet="a").estimates["dev"].value == 0.5
    with pytest.raises(AuditError, match="'a', 'b' with --sheet"):
        audit(path)
    with pytest.raises(AuditError, match="row 5: 'maybe'"):
        audit(path, sheet="b")


def test_user_text_is_not_interpreted_as_sql_or_glob(tmp_path):
    text = "x'); DROP TABLE data; --\" \\"
    table = pd.DataFrame({text: [text, "b"] * 20, "passed": [0, 1] * 20})
    (tmp_path / "a=1").mkdir()
    (tmp_path / "a=1/it's a.csv").write_text("passed\n1\n")
    for content in (format_csv(table).encode(), encode_json(table, lines=True)):
        (path := tmp_path / "a=1/it's [a]*.csv").write_bytes(content)
        assert audit(path).slices[0].conditions == ((text, text),)


def test_nested_json_fields_are_flattened(tmp_path):
    line = '{"result": {"ok": %s}, "meta": {"topic": "%s", "tags": [1]}}\n'
    (tmp_path / "t.jsonl").write_text((line % ("true", "a") + line % ("false", "b")) * 20)
    assert audit(tmp_path / "t.jsonl", passed="result.ok").slices[0].column == "meta.topic"


def test_values_after_the_type_sample_are_not_altered(tmp_path):
    """The first 1,000 rows suggest a number, a timestamp and a two-valued column."""
    users = [*map(str, range(3000)), "007", str(2**60), str(2**60 + 1)]
    times = pd.date_range("2026-01-01", periods=3002, freq="min").strftime("%Y-%m-%dT%H:%M:%S")
    table = pd.DataFrame({"user": users, "time": [*times, "2026-01-03T03:00:00+02:00"]})
    table = table.assign(passed=1, split=["train"] * 3002 + ["dev"])
    table.to_csv(tmp_path / "t.csv", index=False)
    result = audit(tmp_path / "t.csv")
    assert (result.groups, result.leaks) == ({"train": 3002, "dev": 1}, ())
    assert result.out_of_order == {"dev": 1}


def test_an_ambiguous_date_is_read_as_told():
    columns = {"passed": [1, 0], "split": ["train", "dev"], "date": ["01/02/2027", "02/01/2027"]}
    assert audit(columns, day_first=True).out_of_order == {"dev": 1}
    assert audit(columns, day_first=False).out_of_order == {}
    assert audit(columns, time=[date(2027, 1, 2), datetime(2027, 1, 1, 5)]).out_of_order


@pytest.mark.filterwarnings("error")
def test_tiny_and_degenerate_tables_give_a_summary_or_a_message():
    rng = np.random.default_rng(0)
    summaries = 0
    for _ in range(300):
        rows = rng.choice([1, 2, 5, 45])
        pools = {
            "label": [0, 1, 2],
            "prediction": [0, 1, 2],
            "score": [0.5, 0, 1, 0.2],
            "second": [1, 0],
            "split": ["dev", "train", "test"],
            "group": list(range(9)),
            "time": [3, 4, 5],
            "human": [np.nan, 0, 1],
            "size": [np.nan, *range(30)],
        }
        columns = {
            name: rng.choice(pool[: rng.integers(1, len(pool) + 1)], rows)
            for name, pool in pools.items()
            if name == "label" or rng.random() < 0.7
        }
        try:
            result = audit(columns, task=rng.choice([None, None, "regression"]))
            assert "nan" not in str(result) and result.html()
            summaries += 1
        except AuditError:
            pass
    assert summaries > 150


def test_the_command_prints_a_summary_and_writes_an_inert_page(table, tmp_path):
    hostile = "<script>$\\frac{$ 東京\x1b[2J"
    odd = table.assign(city=np.where((table.score > 0.5) != table.label, hostile, "x"))
    odd = odd.assign(rival=table.label).rename(columns={"label": "<b>ill"})
    odd.to_csv(tmp_path / "t.csv", index=False)
    options = ["--label", "<B>ILL", "--second", "rival", "--miss-cost", "3"]
    done = CliRunner().invoke(main, ["audit", str(tmp_path / "t.csv"), *options], color=True)
    assert done.exit_code == 0, done.output
    assert "city = <script>" in done.output and "\x1b" not in done.output
    assert "The second model (rival) is better" in done.output
    page = (tmp_path / "t.audit.html").read_text(encoding="utf-8")
    assert page.count('src="data:image/svg+xml') == 6 == page.count("src=")
    assert "&lt;script&gt;" in page
    assert "<script" not in page and "<b>" not in page and "href" not in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--group", "ward"], "No one column is called 'ward'. There are 'label', 'score'"),
        (["--on", "test"], "No row is in the set 'test'"),
        (["--miss-cost", "0"], "A cost is a number above 0"),
        (["-o", "t.csv"], "must end in .html"),
        (["-o", "nowhere/t.html"], "No such file or directory"),
    ],
)
def test_a_bad_option_gets_a_message_and_loses_nothing(
    table, options, message, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(saved := format_csv(table[["label", "score"]]))
    done = CliRunner().invoke(main, ["audit", "t.csv", *options])
    assert done.exit_code and message in done.output
    assert (tmp_path / "t.csv").read_text() == saved


def test_the_audit_needs_none_of_the_large_packages(table, tmp_path):
    table.to_csv(tmp_path / "t.csv")
    script = """
import sys
sys.modules.update(dict.fromkeys("matplotlib pandas scipy sklearn pyarrow IPython".split()))
from mlstrategy.cli import main
main(["audit", "t.csv"])
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "t.audit.html").exists()
