"""Runs the benchmarks, and writes docs/benchmarks.md.

The words of the page and the scripts of each section are in page.toml, and the figures that cannot be
measured again in first_runs.toml. A script prints Markdown tables, and sends all else to standard error.
The page is written after each section, and the sections that are not run keep their tables.
"""

import argparse
import os
import platform
import re
import resource
import shlex
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

HERE = Path(__file__).resolve().parent
PAGE = HERE.parents[1] / "docs" / "benchmarks.md"
PLAN = tomllib.loads((HERE / "page.toml").read_text("utf-8"))
SECTIONS = PLAN["section"]
TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)
MACHINE = re.compile(r"^Measured on (.*)\.$", re.MULTILINE)


def this_machine():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "SymPy", "scikit-learn"))
    cores = f"{os.cpu_count()} cores of {processor[1] if processor else platform.machine()}"
    return f"{cores}, with Python {platform.python_version()}, {libraries}"


def written_tables():
    """The tables of each section that the page has, by the section's name."""
    parts = dict(re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^#|\Z)", PAGE.read_text("utf-8")))
    return {name: TABLE.findall(parts.get(section["title"], "")) for name, section in SECTIONS.items()}


def joined(tables):
    """Tables with the same head become one."""
    bodies = {}
    for table in tables:
        head, rule, body = table.split("\n", 2)
        bodies.setdefault(f"{head}\n{rule}\n", []).append(body)
    return [head + "".join(parts) for head, parts in bodies.items()]


def first_runs():
    recorded = tomllib.loads((HERE / "first_runs.toml").read_text("utf-8"))
    rows = "".join(f"| {run['input']} | {run['result']} |\n" for run in recorded["run"])
    return ["## First runs\n", recorded["method"], f"| Input | Result |\n|---|---|\n{rows}"]


def render(machine, tables):
    page = [PLAN["opening"], f"Measured on {machine}.\n", *first_runs()]
    for name, section in SECTIONS.items():
        label = f"`{name}`, long" if section.get("long") else f"`{name}`"
        page += [f"## {section['title']}\n", f"({label}) {section['text']}", *tables[name]]
    return "\n".join(page)


def write(machine, tables):
    PAGE.write_text(render(machine, written_tables() | tables), "utf-8")


def measured(section, book):
    """The tables that the scripts of a section print, or None if one of them fails."""
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    environment, tables = os.environ | threads | {"LOEWNER_NO_CACHE": "1"}, []
    for line in section["scripts"]:
        script, *arguments = (word.format(book=book) for word in shlex.split(line))
        command = [sys.executable, HERE / script, *arguments]
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
        print(done.stdout, flush=True)
        if done.returncode or not TABLE.search(done.stdout):
            return None
        tables += TABLE.findall(done.stdout)
    return joined(tables)


def spent():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}")
    parser.add_argument("--render", action="store_true", help="run nothing, and write the words again")
    parser.add_argument("--book", type=Path, metavar="FOLDER", help="a clone, for the section `book`")
    options = parser.parse_args()
    if unknown := set(options.names) - SECTIONS.keys():
        parser.error(f"there is no section {min(unknown)!r}")
    if "book" in options.names and not options.book:
        parser.error("the section `book` needs --book")
    machine = MACHINE.search(PAGE.read_text("utf-8"))[1]
    if options.names and machine != this_machine():
        parser.error(f"the other sections were measured on {machine}: run them all first")
    write(machine, {})
    if options.render:
        return
    failed = []
    for name in options.names or [name for name, section in SECTIONS.items() if not section.get("long")]:
        start = spent()
        if tables := measured(SECTIONS[name], options.book):
            write(this_machine(), {name: tables})
        else:
            failed.append(name)
        print(f"{name}: {spent() - start:.0f} CPU s", file=sys.stderr)
    if failed:
        sys.exit(f"these failed, and keep their old tables: {', '.join(failed)}")


if __name__ == "__main__":
    main()
