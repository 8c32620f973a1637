"""Times `mlstrategy audit` on a million rows, beside a pandas and scikit-learn script.

The peer reads the file and computes the point estimates: no interval, test or page.

    python -m benchmarks.audit [--rows 1000000] [--repeats 5]
"""

import resource
import sys
import tempfile
from pathlib import Path

import click
import duckdb
import numpy as np
import pandas as pd

from benchmarks.timing import measure

PEER = """
import sys
import pandas as pd
from sklearn import calibration, metrics
table = pd.read_csv(sys.argv[1], parse_dates=["time"])
table["wrong"] = table.label != (table.score > 0.5)
print(table.groupby("split").wrong.mean(), table.groupby("user").split.nunique().max())
dev = table[table.split == "dev"]
for column in (dev.region, dev.device, pd.qcut(dev.age, 4), pd.qcut(dev.time, 8)):
    print(dev.groupby(column, observed=True).wrong.mean())
print(metrics.roc_auc_score(dev.label, dev.score), metrics.roc_curve(dev.label, dev.score))
print(calibration.calibration_curve(dev.label, dev.score, n_bins=10, strategy="quantile"))
"""


def create_predictions(rows: int) -> pd.DataFrame:
    """Every role at once. Most rows are dev rows, on which the audit does most of its work."""
    rng = np.random.default_rng(0)
    user = rng.integers(0, rows // 5, rows)
    region = rng.integers(0, 40, rows)
    logit = rng.normal(-1, 2, rows)
    label = (rng.logistic(size=rows) * np.where(region == 7, 2, 1) < logit).astype(int)
    seconds = rng.integers(0, 365 * 86_400, rows).astype("timedelta64[s]")
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "label": label,
            "score": 1 / (1 + np.exp(-logit)),
            "score_b": 1 / (1 + np.exp(-logit - rng.normal(0, 0.5, rows))),
            "split": np.array(["train", "test", *["dev"] * 8])[user % 10],
            "user": np.char.add("u", user.astype(str)),
            "time": (np.datetime64("2026-01-01") + seconds).astype(str),
            "human": np.where(rng.random(rows) < 0.1, label ^ (rng.random(rows) < 0.1), np.nan),
            "region": np.char.add("region ", region.astype(str)),
            "device": rng.choice(["phone", "tablet", "laptop"], rows),
            "age": rng.integers(18, 90, rows),
        }
    )


def write_tables(directory: Path, row_count: int) -> None:
    with duckdb.connect() as connection:
        relation = connection.from_df(create_predictions(row_count))
        relation.write_csv(str(directory / "table.csv"))
        relation.write_parquet(str(directory / "table.parquet"))


def get_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@click.command()
@click.option("--rows", default=1_000_000, show_default=True)
@click.option("--repeats", default=5, show_default=True, help="Interleaved; reports the median.")
def main(rows: int, repeats: int) -> None:
    commands = {
        "pandas and scikit-learn, CSV": [sys.executable, "-c", PEER, "table.csv"],
        "mlstrategy audit, CSV": ["mlstrategy", "audit", "table.csv"],
        "mlstrategy audit, Parquet": ["mlstrategy", "audit", "table.parquet"],
    }
    samples: dict[str, list[tuple[float, float, float]]] = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as directory_name:
        write_tables(directory := Path(directory_name), rows)
        for name, command in repeats * [*commands.items()]:
            start_cpu_seconds = get_child_cpu_seconds()
            seconds, megabytes = measure(directory, *command, memory=True)
            samples[name].append((seconds, get_child_cpu_seconds() - start_cpu_seconds, megabytes))
    peer_seconds, peer_cpu_seconds, _ = np.median(next(iter(samples.values())), axis=0)
    for name, results in samples.items():
        seconds, cpu_seconds, _ = np.median(results, axis=0)
        click.echo(
            f"{name:30}{seconds:6.2f} s wall ({seconds / peer_seconds:.2f} x the peer)"
            f"{cpu_seconds:7.2f} s CPU ({cpu_seconds / peer_cpu_seconds:.2f} x)"
            f"{np.max(results, axis=0)[2]:7.0f} MB"
        )


if __name__ == "__main__":
    main()
