"""Snapshots of an assignment, which one a submission is based on, and how it is graded now."""
