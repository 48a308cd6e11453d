"""Cuts a formula into chains: sides joined by relations, over rows, without remarks and punctuation."""

from dataclasses import dataclass, field

from theory.notes import vocabulary as words
from theory.notes.items import Item, depths, groups_digits

_JOINING = words.RELATIONS | words.OPERATORS | words.ARROWS
_STOPS = (",", ";", ".", "\\forall", "\\because", ":", "\\text", "\\quad")


@dataclass
class Cut:
    """A chain as items. `lead` is the remark or the arrow before it; `others` share its first relation."""

    sides: list[list[Item]] = field(default_factory=lambda: [[]])
    relations: list[str] = field(default_factory=list)
    lead: str = ""
    others: list[list[Item]] = field(default_factory=list)
    remarks: dict[int, str] = field(default_factory=dict)  # by the side that they follow
    doubtful: set[int] = field(default_factory=set)  # the sides whose extent is a guess
    open: int = 0  # brackets, in its last side
    aside: bool = False  # it stands beside the main chain of its row

    def extend(self, items: list[Item]) -> None:
        offset = self.open
        balanced = offset + _balance(items) == 0
        for item, depth in depths(items):
            if item.text in words.RELATIONS and (depth + offset == 0 or not balanced):
                self.relations.append(item.text)
                self.sides.append([])
                self.open = 0
            else:
                self.sides[-1].append(item)
                self.open += _balance([item])

    def remark(self, text: str) -> None:
        last = len(self.sides) - 1
        self.remarks[last] = f"{self.remarks.get(last, '')} {text}"


def _balance(items: list[Item]) -> int:
    return sum((item.text in words.CLOSERS) - (item.text in words.CLOSERS.values()) for item in items)


def _rows(items: list[Item]) -> list[list[Item]]:
    rows: list[list[Item]] = [[]]
    for item in items:
        if item.text == "\\\\":
            rows.append([])
        else:
            rows[-1].append(item)
    # A row of dots stands for further equations, unless it is a term or a side of those around it.
    texts = [[], *([item.text for item in row if item.text not in ("&", "\\quad")] for row in rows), []]
    return [
        row
        for row, above, own, below in zip(rows, texts, texts[1:], texts[2:], strict=False)
        if set(own) != {"\\dots"} or _JOINING.intersection(above[-1:] + below[:1])
    ]


def _phrases(row: list[Item], depth: int) -> list[tuple[str, list[Item]]]:
    """The stretches of a row, each with the mark that comes before it."""
    phrases: list[tuple[str, list[Item]]] = [("", [])]
    coming = [""] * (len(row) + 1)  # the first item from here on that is not spacing
    for index in reversed(range(len(row))):
        coming[index] = coming[index + 1] if row[index].text in ("&", "\\quad") else row[index].text
    related = depth > 0 or coming[0] in words.OPERATORS  # it goes on from the row above
    for index, item in enumerate(row):
        text, current, after = item.text, phrases[-1][1], coming[index + 1]
        between = bool(current) and current[-1].text not in _JOINING and after not in _JOINING - words.ARROWS
        if text in ("&", "\\quad"):
            if between and depth <= 0 and after and (related or text != "&"):
                phrases.append((text, []))
            continue
        decimal = (text == "." and after.isdigit()) or groups_digits(row, index)
        operand = text == "\\text" and (
            current[-1].text in _JOINING if current else after in _JOINING and not index
        )
        listed = text == "," and not related and [i.text for i in current].count("|") == 1
        bracketed = text in ("(", "[") and after == "\\text" and between
        if depth <= 0 and text in words.CLOSERS.values() and len(phrases) > 1:
            continue  # the end of a remark that began inside its text
        if depth <= 0 and (text in words.ARROWS or (text in _STOPS and not (decimal or operand or listed))):
            phrases.append((item.word or text, []))
        elif depth <= 0 and bracketed:
            phrases.append((" ".join(other.word for other in row[index:]) or ",", []))
            break
        else:
            related |= text in words.RELATIONS
            depth += (text in words.CLOSERS) - (text in words.CLOSERS.values())
            current.append(item)
    return phrases


def cut_chains(items: list[Item]) -> list[Cut]:
    """The chains of a formula. One that starts with a relation has an empty first side."""
    cuts: list[Cut] = []
    main: Cut | None = None
    lead = ""
    for row in _rows(items):
        depth = max(main.open, 0) if main else 0
        if next((item.text for item in row if item.text not in ("&", "\\quad")), "") in words.RELATIONS:
            depth = 0
        last: Cut | None = None  # the latest chain of this row
        for mark, phrase in _phrases(row, depth):
            lead = f"{lead} {mark}".strip()
            if last and mark:
                last.remark(mark)
            if not phrase or (
                last
                and phrase[0].text in words.OPERATORS
                and not any(i.text in words.RELATIONS for i in phrase)
            ):
                if phrase and last:
                    last.doubtful.add(len(last.sides) - 1)
                continue
            relates = any(item.text in words.RELATIONS for item in phrase)
            target = last or main
            if target and phrase[0].text in words.RELATIONS and "=>" not in lead:
                target.extend(phrase)
            elif main and not last and _runs_on(main, phrase, relates, lead):
                if not relates and phrase[0].text not in _JOINING and _is_complete(main):
                    main.doubtful.add(len(main.sides) - 1)
                main.extend(phrase)
            else:
                if last and not relates and lead in ("\\quad", "&") and phrase[0].text not in ("(", "[", "|"):
                    last.doubtful.add(len(last.sides) - 1)
                target = Cut(lead=lead, aside=bool(last and main and main.relations) and "=>" not in lead)
                target.extend(phrase)
                if last and not last.relations and lead == ",":
                    target.others, target.lead = [*last.others, last.sides[0]], last.lead
                    cuts.pop()
                cuts.append(target)
                if (
                    not last
                    or "=>" in lead
                    or (relates and lead.rstrip(" ,\\quad").endswith(("and", "so", "hence")))
                    or not (main and main.relations)
                ):
                    main = target
            last, lead = target, ""
        if last and "=>" not in lead:
            lead = "\\\\" if lead.strip() else ""
    return cuts


def _is_complete(cut: Cut) -> bool:
    return bool(cut.sides[-1]) and cut.sides[-1][-1].text not in _JOINING and cut.open <= 0


def _runs_on(main: Cut, phrase: list[Item], relates: bool, lead: str) -> bool:
    """Whether a row is the rest of the side that the row above began."""
    if "=>" in lead:
        return False
    if not main.sides[-1] or main.sides[-1][-1].text in _JOINING:
        return True
    if not relates:
        return not lead or phrase[0].text in words.OPERATORS
    return main.open > 0 > _balance(phrase) or phrase[0].text in words.OPERATORS - {"-"}
