"""The standings as CSV."""

import csv
import re
from dataclasses import astuple, fields
from pathlib import Path

from counterplay.tournament.results import Results, Standing

# Where a spreadsheet would stop seeing text. An apostrophe goes in at each such place.
_NOT_TEXT = re.compile(
    r"""
      ^(?![./~]*[^\W\d])            # neither a word nor a path: a formula, a number, an error
    | ^(?=(?:true|false)\s*$)
    | ^(?=(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)  # a date, such as sep2 or March 1
          (?:r?uary|ch|il|[ety]|ust|tember|ober|ember)?[-/. ]*\d[-/., \d]*$)
    | (?<=[;\t\r\n])(?=[\s"]*[-+=@])  # some locales start a new cell here, despite the quotes
    """,
    re.IGNORECASE | re.VERBOSE,
)


def write_csv(path: Path, results: Results) -> None:
    """One row an entrant, strongest first. A side without a bound is an empty cell."""
    # Without the byte order mark, Excel reads the file in a legacy code page.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(field.name for field in fields(Standing))
        for standing in results.standings:
            writer.writerow(
                _NOT_TEXT.sub("'", cell) if isinstance(cell, str) else cell
                for cell in astuple(standing)
            )
