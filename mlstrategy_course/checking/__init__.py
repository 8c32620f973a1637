"""Scoring a learner's own copy of an assignment, for `autograder check` and the Validate button."""
