"""All that the search knows of one question: its algebra, its instances, and the user's names."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from proofs_checks.algebra.known import Known
from proofs_checks.algebra.words import all_letters, sole_letter
from proofs_checks.exact import Pool, Undefined, first_false
from proofs_checks.kernel import Rejected
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.setting import Setting, obligations
from proofs_checks.questions import limits
from proofs_checks.questions.fingerprints import Fingerprints
from proofs_checks.questions.forms import WrittenForms
from proofs_checks.questions.generic_instances import typical_instances
from proofs_checks.questions.known_words import KnownWords
from proofs_checks.questions.shortening import Shortener
from proofs_checks.questions.tidying import Tidier
from theory.language import (
    Claim,
    Fact,
    Link,
    Problem,
    Property,
    Question,
    Size,
    Statement,
    Term,
    core_of,
    make_claim,
    outer_terms,
    subterms,
    type_term,
)
from theory.language.binders import free_names
from theory.language.builders import applied, named, untyped
from theory.language.operators import DERIVATIVES, MOMENTS

_KEPT_WHOLE = ("ref", "block", "diag")


class NoInstance(Exception):
    """None was found that meets the hypotheses, and at which the question has a meaning."""


def is_closed(terms: Iterable[Term]) -> bool:
    return not any(part.op in MOMENTS or part.op in DERIVATIVES for part in subterms(terms))


class Workshop:
    """`posed` is a claim that writes the terms of the question."""

    def __init__(self, question: Question, posed: Claim, allowance: int) -> None:
        assert posed.statement
        self.posed, self.scope, self.facts = posed, posed.scope, posed.statement.facts
        link = Link((), tuple(self.facts))
        known = Known(Setting(posed, link, obligations(link)))
        self.algebra, self.translator = known.algebra, known.translator
        self.algebra.allowance = allowance
        instances = typical_instances(posed, outer_terms(self.facts))
        if not instances:
            raise NoInstance
        self.prints = Fingerprints(self.algebra, self.scope, instances)
        self._defined = [type_term(named(x.name), self.scope) for x in self.scope.definitions if x.body]
        self._written = subterms([*posed.terms, *self._defined, *self.scope.granted])
        self.forms = WrittenForms(
            self.prints,
            self._barred(question),
            self._inverted("pinv") - self._inverted("inverse") - known.invertible,
        )
        self.tidier = Tidier(self.forms)
        self._letters = list(self._names())
        self._shortener: Shortener | None = None
        self._met: set[str] = set()
        self._seems: dict[Statement, bool] = {}

    @cached_property
    def _plain(self) -> Shortener:
        """For the arguments of functions and the user's own sums, from which the other learns its letters."""
        return Shortener(self.forms, self.tidier, KnownWords(self.forms, self._letters, 2))

    def _barred(self, question: Question) -> set[str]:
        names = set(self.scope.names) - {x.name for x in self.scope.variables if x.index_of}
        barred = set() if question.using is None else names.difference(question.using)
        barred |= {"adjugate", "adjugate_slope"}.difference(self.scope.names)  # only the kernel has these
        if question.kind == "when":
            unseen = self.scope.random.difference(self.scope.facts_depend_on(self.facts))
            barred |= unseen | {x.value for x in self._defined if unseen & free_names([x])}
        barred |= {term.value for term in self._defined if not is_closed([term])}
        if question.subject and question.subject.op == "name":
            name = question.subject.value
            if question.kind == "where":
                barred |= {name, *(x.value for x in self._defined if name in free_names([x]))}
            elif question.kind == "value" and name not in {x.name for x in self.scope.variables}:
                barred.add(name)  # its own name is no answer
        return barred

    def _polys(self, *ops: str) -> Iterator[tuple[Term, Poly]]:
        for term in self._written:
            if term.op in ops and is_closed([term]):
                with suppress(Rejected):
                    yield term, self.translator.poly(term)

    def _inverted(self, op: str) -> set[Poly]:
        """What the user's own lines invert, with the scalars taken out as the kernel does."""
        found: set[Poly] = set()
        for _, poly in self._polys(op):
            atoms = (self.algebra.atoms[x] for x in "".join(map("".join, poly.terms)))
            found.update(atom.args[0] for atom in atoms if atom.kind == "pinv")
        return found

    def _names(self) -> Iterator[Poly]:
        yield from (self.translator.value(variable.name) for variable in self.scope.variables)
        for term, poly in self._polys(*_KEPT_WHOLE):
            if poly and self.algebra.atoms.get(sole_letter(poly), ("",))[0] != "var":
                yield self.forms.named(untyped(term), poly)
        yield from (self.algebra.count(Size.of(name)) for name in self.scope.sizes)
        yield from (poly for _, poly in self._polys("ones"))

    def _meet(self, *polys: Poly) -> list[Poly]:
        """Their functions, once the arguments of those have been shortened."""
        functions = []
        for letter in sorted(all_letters(polys) - self._met):
            self._met.add(letter)
            kind, args, _, _ = self.algebra.atoms[letter]
            arguments = [arg for arg in args if isinstance(arg, Poly)]
            if arguments and kind not in ("named", "bracket", "name", "summation"):
                for argument in arguments:
                    if self._shortener is None or argument not in self.forms.short:
                        self.forms.write_argument_as(argument, self._plain.shortest(argument))
                functions.append(self.algebra.word(letter))
        return functions

    def _brackets(self) -> Iterator[Poly]:
        """The sums that the user wrote, and their values at the means."""
        for term, poly in self._polys("add"):
            sums = [poly]
            if not free_names([term]).isdisjoint(self.scope.random):
                with suppress(Rejected, Problem):
                    sums.append(self.at_means(term))
            for each in sums:
                if len(each.terms) > 1:
                    yield self.forms.bracket(self._plain.shortest(each, deep=False))

    def _inverses(self) -> Iterator[Poly]:
        one = self.algebra.number(1)
        for letter in self._letters:
            if not letter.is_scalar and self.prints.is_invertible(letter):
                if self.seems_to_be(letter, "invertible"):
                    yield self.forms.inverse(letter)
            elif letter.is_scalar and self.algebra.atoms[sole_letter(letter)].kind != "size":
                yield from map(self.forms.bracket, (one - letter, one + letter))

    def shortener(self, poly: Poly) -> Shortener:
        """One that knows the functions of the first polynomial that it is asked for."""
        if self._shortener is None:
            functions = self._meet(poly, *(poly for _, poly in self._polys("ref", "add")))
            usable = [x for x in functions if not x.is_scalar or self.forms.inverted(sole_letter(x)) is None]
            letters = [*self._letters, *usable, *self._brackets(), *self._inverses()]
            vocabulary = KnownWords(self.forms, letters, limits.LONGEST_KNOWN_WORD)
            self._shortener = Shortener(self.forms, self.tidier, vocabulary)
            self._suggest_biases(self._shortener)
        self._meet(poly)
        return self._shortener

    def _suggest_biases(self, shortener: Shortener) -> None:
        """A risk holds the square of a bias, which is easier to shorten before it is squared."""
        for term in self.posed.terms:
            if term.op in ("MSE", "MSEM"):
                bias = self.forms.bracket(self.shortest(self.poly(applied("Bias", *map(untyped, term.args)))))
                shortener.suggest(bias.T * bias if term.op == "MSE" else bias * bias.T)

    def shortest(self, poly: Poly) -> Poly:
        return self.shortener(poly).shortest(poly)

    def poly(self, raw: Term) -> Poly:
        return self.translator.poly(type_term(raw, self.scope))

    def at_means(self, term: Term) -> Poly:
        """A typed term, with its mean in the place of each random vector."""
        means = {name: self.poly(applied("E", named(name))) for name in sorted(self.scope.random)}
        return self.translator.binding(means).poly(term)

    def seems(self, raw: Statement) -> bool:
        """Whether a short search finds instances of each link, and no counterexample."""
        if raw not in self._seems:
            claim = make_claim("", raw, self.scope)
            links = claim.statement.links if claim.statement else []
            self._seems[raw] = bool(links) and all(self._seems_to_hold(claim, link) for link in links)
        return self._seems[raw]

    def _seems_to_hold(self, claim: Claim, link: Link) -> bool:
        for instance in self.prints.instances:
            with suppress(ValueError, Undefined, KeyError):  # it does not meet the premises
                if first_false(claim, link, instance):
                    return False
        pool = Pool(core_of(claim), link)
        return pool.counterexample(limits.SCREENING_WORK) is None and bool(pool.seen)

    def seems_true(self, raw: Fact) -> bool:
        return self.seems(Statement(((raw,),)))

    def seems_to_be(self, form: Poly, name: str) -> bool:
        return self.seems_true(Property(self.forms.term(form), name))
