"""An exercise: a claims file whose own `find` and `claim` lines are its tasks."""

from pathlib import Path

from theory.language import Claim, Document, Problem, Scope, Section, Span, read_claims, read_source
from theory.language.reader import name_and_body


def title_key(title: str) -> str:
    return " ".join(title.casefold().split())


def written_parts(task: Claim) -> tuple[str | None, Span]:
    """The name on its line, and what follows that."""
    assert task.span
    keyword = "find" if task.question else "claim"
    return name_and_body(Span(task.span.source, task.span.start + len(keyword), task.span.end))


class Exercise:
    """Raises OSError, or a Problem if it cannot be answered. The claims that it includes are only lemmas."""

    def __init__(self, path: Path) -> None:
        document, source = Document(), read_source(path)
        read_claims(source, document)
        self.files = [path, *document.included]
        self.scopes: dict[Section, Scope] = {scope.section: scope for scope in document.scopes}
        own = [claim for claim in document.claims if claim.span and claim.span.source is source]
        self.tasks = [claim for claim in own if not claim.slip]
        self.lemmas = [
            one for one in document.claims if one.statement and one.span and one.span.source is not source
        ]
        self.named: dict[str, list[Claim]] = {}
        if problem := next(filter(None, [*document.problems, *(task.problem for task in self.tasks)]), None):
            raise Problem(
                problem.kind, f"the exercise is faulty: {problem.message}", problem.span, problem.advice
            )
        if not self.tasks:
            raise Problem("syntax", f"{path} asks nothing", advice="an exercise has `find` or `claim` lines")
        for task in self.tasks:
            self._register(task)

    def _register(self, task: Claim) -> None:
        if not written_parts(task)[0]:
            advice = f"write `{'find' if task.question else 'claim'} NAME: ...`"
            raise Problem("name", "a question needs a name, for its answer to give", task.span, advice)
        if self.task(task.name, task.scope.section.title, exactly=True):
            raise Problem("name", f"two questions are named `{task.name}`", task.span)
        self.named.setdefault(task.name, []).append(task)

    def task(self, name: str, title: str, exactly: bool = False) -> Claim | None:
        """The one of this name. The title of a section tells apart those that share one."""
        tasks = self.named.get(name, [])
        if len(tasks) == 1 and not exactly:
            return tasks[0]
        return next((task for task in tasks if title_key(task.scope.section.title) == title_key(title)), None)

    def section(self, title: str) -> Section | None:
        """The one of this title, or else the only one."""
        titled = (section for section in self.scopes if title_key(section.title) == title_key(title))
        return next(titled, next(iter(self.scopes)) if len(self.scopes) == 1 else None)
