"""Puts the grader behind nbgrader's commands, formgrader and Gradescope."""
