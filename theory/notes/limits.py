"""The stated limits on notes. Each is far above what a book holds."""

NOTEBOOK_BYTES = 100_000_000  # a notebook carries its pictures; other files have the language's limit
INPUT_FILES = 1000  # read for one set of notes
INPUT_DEPTH = 20  # inputs inside inputs
FORMULA_CHARACTERS = 50_000  # in one display
MACRO_CHARACTERS = 4000  # in one macro definition
EXPANSION = 50_000  # tokens that the macros of one display produce
MACRO_DEPTH = 50  # macros inside macros
NESTING = 40  # braces or brackets inside each other
REREADING = 30  # times that the parts of one formula are read, on average
LINK_NODES = 3000  # symbols and operators in one link, with its definitions written out
BLOCK_DEPTH = 60  # sections, environments and boxes inside each other; deeper ones are read as plain text
UNCLOSED = 200  # definitions or headings in one file, after which its others are plain text
DEFINING = 1_000_000  # tokens that the macros and loops which define macros produce, in one file
SETTINGS_CHARACTERS = 200_000  # in the YAML settings of a book, or the header of a file
SIDE_FOLDERS = 50  # beside that of a chapter, in which its main file is sought
