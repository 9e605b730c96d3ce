"""A tournament's results for people: a spreadsheet, and a page that needs no other file."""

from counterplay.tournament.report.page import write_html
from counterplay.tournament.report.spreadsheet import write_csv

__all__ = ["write_csv", "write_html"]
