"""Follows the notes chain by chain: each link holds, is a slip, or teaches something and is skipped."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from proofs_checks.notes.blaming import Blame, Blamer, Setting
from proofs_checks.notes.readings import Outcome, Reader, Trial, stated
from theory.language import Claim, Fact, Relation, Span, Statement, Term, show, subterms, terms_of
from theory.language.terms import MOMENTS
from theory.notes import trees
from theory.notes.building import Reading
from theory.notes.finding import Math
from theory.notes.gradients import gradient_relations
from theory.notes.knowledge import Given, Knowledge, Meaning
from theory.notes.learning import Learner
from theory.notes.prose import Mood
from theory.notes.statements import Chain, Side
from theory.notes.vocabulary import ORDERS

_RETRIES = 8
_NOT_JUDGED = {
    "\\approx": "an approximation",
    "\\propto": "a proportionality",
    "\\to": "a limit",
    "!=": "an inequality",
}


@dataclass(eq=False)
class Finding:
    """What became of one link. It has a `claim` if it seems to hold or is a `slip`, and else a `reason`."""

    math: Math | None
    span: Span
    claim: Claim | None = None
    assuming: tuple[Fact, ...] = ()
    slip: bool = False
    meant: Claim | None = None
    reason: str = ""
    taught: bool = False  # it was read as a definition, a law or an assumption
    statement: Statement | None = None  # of a link that may be decided once more is known
    setting: Setting | None = None

    @property
    def cell(self) -> int | None:
        return self.math.passage.cell if self.math else None

    @property
    def listed(self) -> bool:
        """Whether it counts as skipped if it gets no verdict: all of a display does, and an inline link."""
        return (
            not self.math
            or self.math.display
            or bool(self.claim or self.math.fault or (self.statement and not self.taught))
        )


@dataclass
class _Walk:
    """The state of one chain. `good` is the last side that nothing is held against."""

    chain: Chain
    good: Term | None = None
    bad: Term | None = None
    first: bool = True
    defines: str | None = None
    earlier: list[Term] = field(default_factory=list)  # what the same left side was said to equal


class Follower:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.notation = knowledge, knowledge.notation
        self.reader, self.learner = Reader(knowledge), Learner(knowledge)
        self.blamer = Blamer(self.reader)
        self.findings: list[Finding] = []
        self.previous: Given | None = None  # the equation that the next row may follow from
        self.rights: dict[str, Term] = {}  # the last right side of each left side in this section
        self.waiting: dict[str, list[Finding]] = {}  # the links skipped for want of each symbol's meaning

    def new_section(self) -> None:
        self.knowledge.new_section()
        self.previous, self.rights = None, {}

    def term(self, side: Side) -> Term | None:
        return side.term and trees.substitute(side.term, self.knowledge.aliases)

    def follow(self, chain: Chain) -> None:
        head = chain.sides[0]
        walk = _Walk(chain, self.term(head))
        self.knowledge.independent |= bool(
            re.search(r"(?i)(?<!linearly )independen|uncorrelated", chain.topic)
        )
        if head.text in self.rights and (
            walk.good is None or trees.has_op(self.rights[head.text], "apply") or walk.good.op != "name"
        ):
            walk.earlier = [self.rights[head.text]]
        terms = list(filter(None, map(self.term, chain.sides)))
        if any(trees.has_op(term, *MOMENTS) for term in terms):
            self.knowledge.steady.update(*map(trees.outside_moments, terms))
        for index, sign in enumerate(chain.relations, 1):
            if re.fullmatch("[ijkt](,[ijkt])?", head.text) and len(chain.sides[index].text) < 4:
                break  # the range of an index
            finding = self.link(walk, index, sign)
            self.findings.append(finding)
            self.retry()
            walk.earlier = []
        if set(chain.relations) <= {"=", ":="} and walk.good and not chain.law and len(chain.sides) > 1:
            if chain.sides[-1].term and trees.names_in(walk.good) and chain.math.display and not walk.bad:
                self.rights[head.text] = walk.good
        self.learner.seen.update(trees.names_in(*terms))

    def link(self, walk: _Walk, index: int, sign: str) -> Finding:
        chain, side = walk.chain, walk.chain.sides[index]
        finding, right = Finding(chain.math, side.span), self.term(side)
        if sign == "=" and self.calculus(walk, chain.sides[index - 1], side, finding):
            walk.good, walk.bad, walk.first = right, None, False
            return finding
        left, equal = walk.good or next(iter(walk.earlier), None), sign in ("=", ":=", "?=")
        left = self.term(chain.sides[0]) if chain.law else left
        if right is None or left is None or not (equal or sign in ORDERS):
            if right is None and left and left.op == "name" and walk.first and (equal or sign == "\\approx"):
                self.learner.unread(left.value)
            finding.reason = side.reason or (chain.sides[index - 1].reason if left is None else "")
            finding.reason = (
                finding.reason or f"it states {_NOT_JUDGED.get(sign, 'a relation')}, which is not checked"
            )
            if right is not None or not equal:
                walk.good, walk.bad, walk.defines = right, None, None
            return finding
        relation = Relation("=" if equal else sign, left, right, side.span)
        mood = (
            chain.mood
            | side.mood & ~Mood.DEFINING
            | {":=": Mood.DEFINING, "?=": Mood.SUPPOSING}.get(sign, Mood.PLAIN)
        )
        if side.doubtful or chain.sides[index - 1].doubtful:
            mood |= Mood.DENYING
        if left == trees.ZERO or (right == trees.ZERO and chain.sides[0].term is None):
            mood |= Mood.SUPPOSING
        following = self.term(chain.sides[index + 1]) if chain.relations[index : index + 1] == ["="] else None
        first = walk.first or sign != "=" or trees.ZERO in (left, right) or right.op == "name"
        setting = Setting(mood, first, following, loose=bool(walk.earlier))
        if not (walk.first and self.introduces(walk, relation, setting, finding)):
            self.judge(walk, relation, setting, finding)
        walk.first = False
        if finding.slip:
            walk.bad = right
            walk.good = (
                None
                if walk.good and walk.good.op == "name" and self.learner.is_free(walk.good)
                else walk.good
            )
        else:
            walk.good, walk.bad = right, None
        if not equal:
            walk.defines = None
        if walk.defines and index > 1 and (finding.slip or not (finding.claim or finding.taught)):
            self.alternative(walk.defines, right, in_force=not finding.slip)
        return finding

    def calculus(self, walk: _Walk, before: Side, side: Side, finding: Finding) -> bool:
        """Decides a link between two sides under one operator, or from a derivative to its value."""
        if before.operand is None:
            return False
        function = trees.substitute(before.operand, self.knowledge.aliases)
        relations = []
        if side.operand and side.operator == before.operator:
            relations = [Relation("=", function, trees.substitute(side.operand, self.knowledge.aliases))]
        elif before.variable and (gradient := self.term(side)) and trees.names_in(gradient):
            relations = gradient_relations(self.knowledge, function, before.variable, gradient)
        outcomes = []
        for relation in relations:
            outcomes.append(self.reader.decide(stated(relation), alone=True))
            if trial := outcomes[-1].holding:
                self.holds(finding, trial)
                return True
        outcomes.sort(key=lambda outcome: outcome.trials[0].built is None)
        mood = walk.chain.mood & Mood.DENYING | (
            Mood.DENYING if side.doubtful or before.doubtful else Mood.PLAIN
        )
        if (
            outcomes
            and outcomes[0].trials[0].built
            and (blame := self.blamer.blame(outcomes[0], Setting(mood, False, loose=True)))
        ):
            self.slip(finding, blame if side.operand else replace(blame, meant=None))
        return finding.slip

    def alternative(self, name: str, body: Term, in_force: bool) -> None:
        """Keeps both versions of a definition, since either may be the one that later lines use."""
        if name not in self.knowledge.closure([body]) and trees.names_in(body):
            current = self.knowledge.meaning(name)
            self.knowledge.give(name, Meaning(body))
            if not in_force:
                self.knowledge.give(name, current)

    def introduces(self, walk: _Walk, relation: Relation, setting: Setting, finding: Finding) -> bool:
        """Takes a first link that gives a new symbol its meaning."""
        learner, chain, (left, right) = self.learner, walk.chain, relation.terms
        if learner.sign(relation):
            return self.taught(finding, f"it is read as a property of `{left.value}`")
        if relation.op != "=":
            return False
        for said in (relation, Relation("=", right, left)):
            if (part := learner.law_part(said)) and learner.is_free(trees.name(part[0])):
                unset = getattr(self.knowledge.meaning(part[0]), part[1]) is None
                if unset and (said is relation or learner.is_free(left)) and learner.law(said, chain):
                    self.postpone(finding, stated(said), setting, [part[0]])
                    return self.taught(finding, f"it is read as the {part[1]} of `{part[0]}`")
        if not learner.is_free(left) or left.value in trees.names_in(right):
            return False
        name = left.value
        if learner.is_special_case(name, right, chain):
            known = self.knowledge[name].in_model and name in self.knowledge.closure([right])
            if known or (
                self.previous and name in trees.names_in(*self.previous.fact.terms) and trees.names_in(right)
            ):
                return False
            if name not in self.notation.sizes:
                learner.state(relation, chain)
                self.knowledge[name].special |= not self.knowledge[name].in_model
            return self.taught(finding, f"it is read as a special case of `{name}`")
        if name in self.knowledge.closure([right]) and self.reader.attempt(stated(relation), Reading()).truth:
            return False
        if learner.is_free(right) and right.value not in learner.seen and name in learner.seen:
            return False
        self.define(walk, relation, setting, finding)
        return True

    def define(self, walk: _Walk, relation: Relation, setting: Setting, finding: Finding) -> None:
        """A definition must conform, and may also be a solution of the equation above it."""
        name, blame = relation.left.value, None
        solves = Mood.DEFINING not in setting.mood and any(
            name in trees.names_in(*self.reader.with_hats(given.fact, {name}).terms)
            and given.fact.terms[0] != relation.left
            for given in self.knowledge.givens[-3:]
        )
        if (
            conflict := self.blamer.conflict(relation, "all", defining=True)
        ) and Mood.DENYING not in setting.mood:
            blame = self.blamer.ill_formed(relation, conflict, defining=True)
        elif solves:
            outcome = self.reader.decide(stated(relation), self.previous)
            if outcome.holding and outcome.holding.givens:
                self.holds(finding, outcome.holding)
            elif not outcome.trials[0].conflict:
                blame = self.blamer.blame(
                    outcome, replace(setting, mood=setting.mood | Mood.SUPPOSING, following=None)
                )
        if blame:
            self.slip(finding, blame)
            self.learner.unread(name)
            if setting.following is not None:
                walk.defines = name
            return
        self.learner.define(name, relation.right, walk.chain)
        walk.defines = name
        if not finding.claim:
            self.taught(finding, f"it is read as the definition of `{name}`")

    def judge(self, walk: _Walk, relation: Relation, setting: Setting, finding: Finding) -> None:
        chain, previous = walk.chain, self.previous if walk.first or relation.op != "=" else None
        if relation.op != "=" and not chain.arrow:
            previous = None
        others = [
            replace(relation, left=left)
            for left in (*walk.earlier, walk.bad)
            if left and left != relation.left
        ]
        outcomes: list[Outcome] = []
        for candidate in (relation, *others):
            outcomes.append(outcome := self.reader.decide(stated(_peeled(candidate)), previous))
            trial = (
                outcome.holding
                if outcome.trials[0].truth or not self.blamer.stray(outcome.relation)
                else None
            )
            if trial and not (
                outcome.trials[0].conflict
                and trial.reading.memory == "none"
                and self.blamer.blame(outcome, setting)
            ):
                self.holds(finding, self.both_ways(chain, outcome, previous) or trial)
                if trial.built and not trial.givens and not trial.reading.instead:
                    trial.built.shapes.keep()
                    self.learner.introduce(relation.terms)
                if walk.first and chain.law == "normal":
                    self.learner.normal(relation)
                if walk.first and candidate is relation and (trial.givens or relation.op != "="):
                    self.previous = self.learner.state(
                        relation,
                        chain,
                        all(g.granted for g in trial.givens) and bool(trial.givens),
                        bool(trial.givens),
                    )
                return
        model = walk.first and relation.left.op == "name" and self.learner.noise_of(relation.right)
        part = self.learner.law_part(relation) if walk.first else None
        lawful = (
            part
            and not self.knowledge[part[0]].pinned
            and (self.learner.is_free(trees.name(part[0])) or self.knowledge[part[0]].response)
        )
        if (
            walk.earlier
            and (outcomes[0].trials[0].built is None or trees.has_op(walk.earlier[0], "apply"))
            and len(outcomes) > 1
        ):
            outcomes.reverse()
        for outcome in outcomes[:1]:
            if (outcome.trials[0].conflict or not (model or lawful)) and (
                blame := self.blamer.blame(outcome, setting)
            ):
                self.slip(finding, blame)
                if walk.first and relation.left.op == "name" and not outcome.trials[0].conflict:
                    self.alternative(relation.left.value, relation.right, in_force=False)
                return
        if not self.teaches(walk, relation, setting, finding):
            self.skip(walk, relation, setting, finding, outcomes[0])

    def both_ways(self, chain: Chain, outcome: Outcome, previous: Given | None) -> Trial | None:
        """A row that an equivalence sign joins to the one above is checked as an equivalence."""
        if chain.arrow != "<=>" or previous is None:
            return None
        trial = self.reader.attempt(Statement(((previous.fact,), (outcome.relation,)), ("<=>",)), Reading())
        return trial if trial.truth else None

    def teaches(self, walk: _Walk, relation: Relation, setting: Setting, finding: Finding) -> bool:
        learner, chain, (left, right) = self.learner, walk.chain, relation.terms
        if relation.op != "=" or (Mood.DENYING in setting.mood and left.op != "name"):
            return False
        if walk.first and (name := learner.law(relation, chain)):
            return self.taught(finding, f"it is read as the law of `{name}`")
        if walk.first and (name := learner.residual(relation, chain)):
            return self.taught(finding, f"it is read as the definition of `{name}`")
        if names := learner.substitutions(relation, chain, Mood.DEFINING in setting.mood):
            return self.taught(finding, f"it is read as the definition of {_listed(names)}")
        if not walk.first:
            return False
        scalar = left.op == "power" and left.value == 2 and not trees.has_op(right, "identity")
        if (
            left.args
            and learner.is_free(left.args[0])
            and left.args[0].value not in self.knowledge.closure([right])
        ):
            symbol = self.notation.symbol(left.args[0].value)
            named = (
                scalar
                and not symbol.bold
                and (symbol.letter != "sigma" or symbol.accents)
                and trees.names_in(right)
            )
            if named or (
                left.op != "power"
                and not symbol.capital | (left.op == "transpose" and not Mood.DEFINING in setting.mood)
            ):
                left = learner.alias(left) or left
        elif left.op == "pinv" or (
            left.op == "transpose"
            and Mood.DEFINING in setting.mood
            and left.args[0] in subterms([right])
            and right != left.args[0]
            and right.op == "add"
        ):
            left = learner.alias(left) or left
        if left.op == "name" and not self.knowledge[left.value].pinned:
            if left.value in trees.names_in(right):
                learner.unread(left.value)
                finding.reason = (
                    f"it has `{left.value}` on both sides, so it is an update or an equation to solve"
                )
                self.previous = Given(relation, chain)
                return True
            if left.value not in self.knowledge.closure([right]) and not learner.is_special_case(
                left.value, right, chain
            ):
                again = self.knowledge.meaning(left.value).body is not None
                learner.define(left.value, right, chain)
                walk.defines = left.value
                return self.taught(
                    finding, f"it is read as {'a new' if again else 'the'} definition of `{left.value}`"
                )
        return False

    def skip(
        self, walk: _Walk, relation: Relation, setting: Setting, finding: Finding, outcome: Outcome
    ) -> None:
        plain, unknown = outcome.trials[0], self.blamer.unknown(outcome.relation)
        lawless = plain.built.lawless if plain.built else ()
        if plain.conflict:
            finding.reason = (
                f"its symbols may mean something else here ({plain.reason}); declare them with `let`"
            )
        elif plain.reason:
            finding.reason = plain.reason
        elif fact := self.blamer.structure(outcome):
            finding.reason = f"it does not hold for all values; `assume {show(fact)}` would settle it"
        elif opaque := [symbol.spelling for name in unknown if (symbol := self.notation.symbol(name)).opaque]:
            finding.reason = (
                f"it holds `{' '.join(opaque[0].split())[:60]}`, which has no meaning in the claim language"
            )
        elif unknown:
            hint = f"`define {unknown[0]} = ...` or `let {unknown[0]} : ...`"
            finding.reason = f"the meaning of {_listed(unknown)} was not found; {hint} would unlock it"
        elif lawless:
            hint = f"`let {lawless[0]} : n x 1, random, mean ..., cov ...`"
            finding.reason = f"the law of {_listed(list(lawless))} was not found; {hint} would unlock it"
        elif plain.truth is None:
            finding.reason = "no instance of its hypotheses was found"
        else:
            finding.reason = (
                "it does not hold for all values, and may be an assumption or an equation to solve"
            )
            finding.reason += "; if it is a result, state it as a `claim`"
        if plain.truth is False:
            self.knowledge.doubted.update(self.knowledge.closure(relation.terms))
        self.postpone(finding, outcome.statement, setting, self.knowledge.closure(relation.terms))
        if setting.first and Mood.DENYING not in setting.mood and not plain.conflict:
            if not trees.has_op(relation.left, "apply") and (
                plain.built or not trees.has_op(relation.left, *MOMENTS)
            ):
                self.previous = self.learner.state(relation, walk.chain)

    def postpone(
        self, finding: Finding, statement: Statement, setting: Setting, names: Iterable[str]
    ) -> None:
        finding.statement, finding.setting = statement, replace(setting, following=None)
        for name in names:
            waiting = self.waiting.setdefault(name, [])
            if not self.knowledge.meaning(name).body and len(waiting) < _RETRIES and finding not in waiting:
                waiting.append(finding)

    def retry(self) -> None:
        """A result that was stated before its symbols were defined is judged once they are."""
        names, self.learner.defined = self.learner.defined, []
        for name in names:
            defined = self.knowledge.meaning(name).body is not None
            for finding in self.waiting.pop(name, []):
                if not finding.statement or not finding.setting or finding.claim:
                    continue
                terms = terms_of(finding.statement.facts)
                law = self.learner.law_part(Outcome(finding.statement).relation)
                if not (law and self.learner.is_free(trees.name(law[0]))):
                    outcome = Outcome(finding.statement, [self.reader.attempt(finding.statement, Reading())])
                    if outcome.holding and not (law and self.knowledge[law[0]].response):
                        self.holds(finding, outcome.holding)
                    elif (
                        defined
                        and (finding.taught or finding in self.findings[-4:])
                        and outcome.trials[0].truth is False
                        and not self.knowledge[name].response
                    ):
                        outcome = self.reader.decide(finding.statement)
                        if not outcome.holding and (blame := self.blamer.blame(outcome, finding.setting)):
                            self.slip(finding, blame)
                self.postpone(finding, finding.statement, finding.setting, self.knowledge.closure(terms))

    def holds(self, finding: Finding, trial: Trial) -> None:
        assert trial.built is not None
        finding.claim, finding.assuming, finding.reason = trial.built.claim, trial.built.assuming, ""

    def slip(self, finding: Finding, blame: Blame) -> None:
        finding.claim, finding.slip, finding.meant = blame.claim, True, blame.meant

    def taught(self, finding: Finding, reason: str) -> bool:
        finding.reason, finding.taught = reason, True
        return True


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names[:4]) + ", ..." * (len(names) > 4)


def _peeled(relation: Relation) -> Relation:
    """`c exp(a) = c exp(b)` is the link `a = b`."""
    calls = [[term for term in subterms([side]) if term.op == "apply"] for side in relation.terms]
    own = [[term for term in calls[i] if term not in calls[1 - i]] for i in (0, 1)]
    if relation.op == "=" and len(own[0]) == len(own[1]) == 1 and own[0][0].value == own[1][0].value:
        if trees.regrouped(trees.substitute(relation.left, {own[0][0]: own[1][0]})) == trees.regrouped(
            relation.right
        ):
            return replace(relation, left=own[0][0].args[0], right=own[1][0].args[0])
    return relation
