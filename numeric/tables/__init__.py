"""Survey data and totals as people keep them: reading, matching them to each other, and writing weights."""

from numeric.tables.coding import code_margins, code_totals
from numeric.tables.margins import Margin, Margins
from numeric.tables.reading import FileOptions, read_table
from numeric.tables.table import Table
from numeric.tables.totals import Group, Total, read_totals
from numeric.tables.writing import write_table

__all__ = [
    "FileOptions",
    "Group",
    "Margin",
    "Margins",
    "Table",
    "Total",
    "code_margins",
    "code_totals",
    "read_table",
    "read_totals",
    "write_table",
]
