"""Targets as CSV or JSON lines."""

import csv
import json
from collections.abc import Iterable
from typing import TextIO

from cbr_tracker_ros.core.crowd.targets import Target

COLUMNS = ("frame", "id", "x", "y", "w", "h", "confidence", "state", "case_id", "person", "name", "person_confidence")


def as_cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


class RowWriter:
    """One row for each target in each frame. A frame's rows are flushed together, so a reader can follow live."""

    def __init__(self, stream: TextIO, *, as_json: bool) -> None:
        self._stream = stream
        self._csv = None if as_json else csv.writer(stream, lineterminator="\n")
        if self._csv:
            self._csv.writerow(COLUMNS)

    def write(self, frame_number: int, targets: Iterable[Target]) -> None:
        for target in targets:
            result = target.result
            box, confidence = (round(float(value), 2) for value in result.box), round(float(result.confidence), 4)
            row = (
                frame_number,
                target.id,
                *box,
                confidence,
                str(result.state),
                result.case_id,
                target.person,
                target.name,
                round(float(target.person_confidence), 4),
            )
            if self._csv:
                self._csv.writerow(map(as_cell, row))
            else:
                print(json.dumps(dict(zip(COLUMNS, row, strict=True))), file=self._stream)
        self._stream.flush()
