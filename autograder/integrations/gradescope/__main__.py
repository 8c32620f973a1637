"""The entry point of `setup.sh` and `run_autograder` in the container."""

import json
from pathlib import Path

import click

from autograder.cli.startup import skip_unused_imports
from autograder.errors import AutograderError


@click.command()
@click.argument("root", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--verify-only", is_flag=True, help="Only verify the scores of the solution.")
def main(root: Path, verify_only: bool) -> None:
    skip_unused_imports()
    from autograder.integrations.gradescope import container
    from autograder.integrations.gradescope.grading import MANIFEST_FILENAME

    root.chmod(0o700)
    manifest = json.loads((root / "source" / MANIFEST_FILENAME).read_bytes())
    try:
        if verify_only:
            container.verify_solution(root, manifest["assignment_id"], manifest["solution_scores"])
        else:
            container.write_results(root, manifest["assignment_id"])
    except AutograderError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
