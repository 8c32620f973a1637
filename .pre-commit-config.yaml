# `make hooks` installs these. They run the tools in .venv, at the versions in constraints.txt.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^(autograder|benchmarks|mlstrategy|mlstrategy_course)/.*\.py$|^pyproject\.toml$
        pass_filenames: false
      - id: import-linter
        name: import-linter
        entry: .venv/bin/lint-imports
        language: system
        files: ^(autograder|mlstrategy|mlstrategy_course)/.*\.py$|^pyproject\.toml$
        pass_filenames: false
