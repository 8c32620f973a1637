"""A page for each student: their scores, what went wrong, and what to reread."""
