"""Grades batches of submissions, and derives each student's lateness, score and status."""
