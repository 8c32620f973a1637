"""Starts, monitors and terminates the student process and the judge."""
