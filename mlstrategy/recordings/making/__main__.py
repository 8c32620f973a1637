"""Make the recordings again, or check a sample of each against the real model."""

import argparse
import time
from importlib import import_module, metadata

from mlstrategy import recordings
from mlstrategy.recordings.making import RECIPES, SEED


def record(name: str) -> None:
    recipe = import_module(f"{__package__}.{name}")
    start = time.process_time()
    recording = recipe.record()
    seconds = round(time.process_time() - start)
    versions = {package: metadata.version(package) for package in ("torch", "transformers")}
    recording.about.update(seed=SEED, precision="bfloat16", versions=versions, cpu_seconds=seconds)
    recording.save(name)
    print(f"{name}: recorded in {seconds} s of CPU", flush=True)


def agrees(name: str) -> bool:
    passed = []
    for sample in import_module(f"{__package__}.{name}").recheck(recordings.load(name)):
        passed.append(sample.agreement >= sample.needed)
        verdict = "ok" if passed[-1] else f"FAILED, as {sample.needed:.0%} must"
        print(f"{name}, {sample.what}: {sample.agreement:.1%} agree: {verdict}", flush=True)
    return all(passed)


def main() -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(RECIPES)}; all by default")
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(RECIPES):
        parser.error(f"there is no recording {', '.join(sorted(unknown))}")
    names = arguments.names or RECIPES
    if arguments.check:
        failed = [name for name in names if not agrees(name)]
        raise SystemExit(f"These differ from the models: {', '.join(failed)}" if failed else 0)
    for name in names:
        record(name)


if __name__ == "__main__":
    main()
