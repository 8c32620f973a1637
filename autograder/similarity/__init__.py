"""Finds unusually similar submissions, for the instructor to review. It changes no score."""
