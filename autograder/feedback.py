"""What `nbgrader_config.py` calls to get this package's feedback pages and nothing else."""

from traitlets.config import Config


def configure(c: Config) -> None:
    """Make `nbgrader generate_feedback` and formgrader's button write these pages."""
    c.GenerateFeedback.preprocessors = []
    c.GenerateFeedback.exporter_class = "autograder.integrations.feedback_exporter.FeedbackExporter"
