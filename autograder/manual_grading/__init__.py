"""Grading sheets: assigning answers to graders, and applying the grades that they return."""
