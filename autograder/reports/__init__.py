"""Feedback pages for students, and the class report for the instructor."""
