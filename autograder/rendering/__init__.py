"""Renders HTML pages and CSV files, and sanitizes the untrusted content in them."""
