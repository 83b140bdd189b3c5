"""The HTML report of a deduplication."""

from paracade.report.page import render_report

__all__ = ["render_report"]
