"""Renders the findings as a text summary and as an HTML page."""
