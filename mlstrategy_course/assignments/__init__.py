"""Builds the quizzes and labs from exercises/."""
