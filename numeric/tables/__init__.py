"""Survey data and totals as people keep them: reading, matching them to each other, and writing weights.

Totals. Other headings are read too (see `totals`). `sex=F` needs no level, and an empty variable repeats the
one above. Levels match exactly, or else in any letter case, by Stata value label, or by number (01 for 1,
unless the data has both). These are errors: a sampled level or a missing value with no total (a level called
NA can be given one), a total other than 0 with no sampled row, and a negative count.

Units. 40% is a share in any column, and so are totals that add up to 1. The sum of a variable's levels shows
whether they are fractions or percentages, and they are scaled to 1 if within rounding (0.005 a level, 0.02 in
all). A figure for a 0/1 variable takes the unit of its % sign, its cell's percent format, the levels in its
column, or its heading, in that order. An `se` has the unit of its figure. A doubt is an error that asks for
the sign. So are counts that add up to 100, or to under 1/500 of the design weights and fewer than the rows,
unless the population size is given. Its row may be called N, population, 1 or (Intercept).

Groups. Shares within a group add up to 1, and rows in no listed group are left free. If an exact margin gives
the groups' sizes, the figures become totals. If none does, the sizes are left free, the report shows a total
of 0, and there can be no `se`.

Margins that disagree. `rescale` scales each to the population size. It then takes them from the fewest levels
to the most, with figures within groups last, and fits each to those before it by iterative proportional
fitting. A part that differs by over 5%, and by over 0.1% of the whole, stays an error. Margins are compared
in pairs, so a conflict among three is reported as one that no weights meet.

Formats. .xlsx, .xlsm, .xlsb, .xls and .ods are workbooks, in which a formula gives its value, an error cell
is empty, and a hidden sheet is read only by name. .parquet, .pq, .dta, .xpt and .sas7bdat are typed. Any
other file is text: UTF-8 if it is valid, UTF-16 if it has that byte-order mark, and otherwise Windows-1252 or
`--encoding`, which also applies to SAS and to Stata 13 and earlier. Line ends, empty rows, spaces around a
value and the case of a heading make no difference. Titles may stand above the header, in the first 50 rows. A
row with too many or too few fields is an error, and so is a last row that adds up the others. Identifiers are
text, so leading zeros count. An empty cell, NA, N/A, NaN, NULL, ., ._ and .a to .z are missing.

Decimal marks. Thousands separators are read, and a typed number is never read again. For a column of text,
the first of these that applies decides. Columns of codes, and those not in use, have no say.

1. Its own spelling, if one mark reads it all: 0.125, 1,5 or 1.234,5.
2. `--decimal`, or `--totals-decimal`. Alone, the first covers both files. But if their separators differ, a
   comma holds for one without semicolons only if its other numbers agree.
3. Among commas, tabs or bars, 1.234 is a decimal, unless another number has a decimal comma.
4. The file's other columns of numbers, if they agree. The report then shows a number that this decided.
5. The error asks.

Output. CSV (.csv, .tsv, .txt) is UTF-8, with the input's separator, decimal mark and byte-order mark, and
weights in full. Text that starts with =, +, - or @ and is no number gets an apostrophe. Excel holds text as
text and numbers to 16 digits, and what a sheet would cut off is refused. In Excel and Parquet a column of
text becomes numbers only if no cell would look different, so 007 keeps it text. A Stata column is written as
its labels if every code has its own. Replicates follow the weights, as calibrated_weight_rep1 and so on, up
to 200 million weights in all.
"""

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
