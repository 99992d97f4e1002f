"""Rules on classes, functions and fields. Each is reported once for each file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from archproof.model.fact_data import StatementData
from archproof.model.facts import Confidence, Fact, FactKind
from archproof.model.graph import PlacedFact
from archproof.model.refs import FileRef
from archproof.model.statements import statement
from archproof.model.symbols import Reference, Symbol, Use
from archproof.model.violations import Advice, RuleNote
from archproof.policy.findings import Finding, Outcome, Unchecked, Unjudged
from archproof.policy.reader import View
from archproof.policy.rules.flows import violation_type
from archproof.policy.smt import Refutation
from archproof.policy.statements import finding_at
from archproof.policy.symbols.names import Fit, agreed, best, pattern
from archproof.policy.symbols.selection import Selection
from archproof.policy.terms import all_of, text
from archproof.spec import rules
from archproof.spec.declarations import selectors_behind
from archproof.spec.rules import Rule, Selector

_VERBS = {"type": "names", "read": "uses", "write": "writes", "call": "calls"}
_DECLARED = [
    "(declare-fun uses (String String) Bool)",
    "(declare-fun selected (String String) Bool)",
]


class _Ban(NamedTuple):
    """No symbol of `source` may use one that fits, unless that is in its own selector too."""

    source: Selector
    targets: Sequence[Selector]
    is_allow_list: bool = False  # then `targets` are all that it may use


def judge(rule: Rule, view: View) -> Outcome:
    table = view.files.symbols()
    selection = view.reader.shared(Selection, lambda: Selection(view.entities, table))
    yield from _Judge(rule, view, selection).run()


class _Judge:
    def __init__(self, rule: Rule, view: View, selection: Selection) -> None:
        self._rule, self._view, self._selection = rule, view, selection
        self._entities, self._table = view.entities, selection.table

    def run(self) -> Outcome:
        yield from self._doubts()
        match self._rule.body:
            case rules.RequireSymbolsIn(subjects, homes):
                yield from self._misplaced(subjects, homes, must_lie_there=True)
            case rules.DenySymbols(subjects, places):
                yield from self._misplaced(subjects, places, must_lie_there=False)
            case rules.DenyUse(source, name, exceptions):
                yield from self._banned_uses(source, name, exceptions)
            case _:
                for ban in self._bans():
                    yield from self._flows(ban)

    def _doubts(self) -> Outcome:
        """A set that matches nothing may be misspelt, and an unread file may hold any symbol."""
        rule, selection, outline = self._rule, self._selection, self._entities.outline
        place = rule.citation
        sets = self._entities.spec.symbols
        behind = selectors_behind(rule.required_selectors, sets)
        paths = sorted(selection.files_of(rule.required_selectors))
        self._view.reader.searched.update(paths)
        # A file in no known language has its gap already.
        self._view.reader.read(path for path in paths if path in outline.opaque)
        yield from self._table.gaps([path for path in paths if path not in outline.opaque])
        components = self._entities.select(*behind)
        if foreign := sorted(filter(outline.is_foreign, components)):
            reason = f"the symbols of {', '.join(foreign)} are in another repository"
            yield Unchecked(RuleNote(rule.id, reason))
        for source in rule.sources:
            own = sorted(selection.files(source))
            if own and not selection.is_set(source) and not self._table.declared_in(own):
                yield Unjudged(f"{place}, '{source}' has no file whose symbols can be read")
        # To leave out an exception makes a rule no weaker, so one may be empty.
        for part in selectors_behind(rule.required_selectors, sets, with_exceptions=False):
            if selection.is_set(part):
                is_elsewhere = foreign and not selection.files(part)
                if not (sets[part.name].optional or is_elsewhere):
                    yield from self._if_empty(part, place)
            elif not any(part == whole.parts[0] for whole in rule.required_selectors):
                yield from self._if_without_files(part, place)

    def _if_without_files(self, selector: Selector, place: str) -> Iterator[Unjudged]:
        """policy/sides.py asks this of the components in a rule. These are in one of its sets."""
        for component in self._entities.declared_by(selector):
            name = component.name
            if name in self._entities.outline.empty and not (component.optional or component.repo):
                advice = f"If {name} may be empty, give it 'optional: true'"
                yield Unjudged(f"{place}, '{name}' has no file. {advice}")

    def _if_empty(self, selector: Selector, place: str) -> Iterator[Unjudged]:
        likely = None
        for symbol in self._selection.candidates([selector]):
            if (fit := self._selection.fit(selector, symbol)) is Fit.YES:
                return
            likely = likely or (symbol if fit else None)
        doubt = f", though {likely.title} in {likely.file} may fit" if likely else ""
        advice = f"If {selector} may be empty, give it 'optional: true'"
        yield Unjudged(f"{place}, '{selector}' matches no symbol{doubt}. {advice}")

    # Declarations

    def _misplaced(
        self, subjects: Sequence[Selector], places: Sequence[Selector], must_lie_there: bool
    ) -> Iterator[Finding]:
        selection, listed = self._selection, ", ".join(map(str, places))
        for symbol in selection.candidates(subjects):
            subject = max(subjects, key=lambda selector: selection.fit(selector, symbol))
            if not (fit := selection.fit(subject, symbol)):
                continue
            inside = best(selection.fit(place, symbol) for place in places) if places else Fit.YES
            if not (fit := min(fit, inside.opposite if must_lie_there else inside)):
                continue
            if must_lie_there:
                offence, fix = (
                    f"is not in {listed}",
                    f"Move or change it, so that it is in {listed}.",
                )
            else:
                offence = f"must not be in {listed}" if places else "is not allowed"
                fix = f"Remove or change it, so that it is not in {listed or subject}."
            message = f"{_described(symbol)} is in {subject}, and {offence}"
            said = Fact("declaration", symbol.line, message, _confidence(fit))
            placed = self._placed(symbol.file, symbol.title, said)
            if self._view.counts(placed):
                claims = [_is_in(symbol, subject)]
                there = _is_in(symbol, listed)
                claims += [f"(not {there})" if must_lie_there else there] if places else []
                yield self._finding("symbol_violation", placed, claims, fix, self._bases(symbol))

    # Uses

    def _uses(self, source: Selector) -> Iterator[tuple[Use, Fit]]:
        selection = self._selection
        for path, symbols in self._table.declared_in(sorted(selection.files(source))).items():
            if any(selection.covers(source, symbol) for symbol in symbols):
                uses = self._table.uses(path)
                yield from ((u, fit) for u in uses if (fit := selection.covers(source, u.source)))

    def _banned_uses(
        self, source: Selector, name: str, exceptions: Sequence[str]
    ) -> Iterator[Finding]:
        banned, spared = pattern(name, True), [pattern(other, True) for other in exceptions]

        @cache
        def forbids(target: Reference) -> Fit:
            fit = banned.fit(target)
            return fit and min(fit, best(other.fit(target) for other in spared).opposite)

        for use, source_fit in self._uses(source):
            if not (fit := min(source_fit, forbids(target := use.target))):
                continue
            own = target.symbols[0] if target.symbols else target.receiver
            is_inside = own and own.file == use.source.file and banned.fits_symbol(use.source)
            if is_inside:
                continue
            fitting = next(filter(banned.fits_name, target.names), None)
            shown = target.symbols[0].title if target.symbols else fitting or target.last_part
            placed = self._use(use, shown, own, fit, "which is forbidden there")
            if self._view.counts(placed):
                claims = [_is_in(use.source, source), _uses(use, shown), _is_in(shown, name)]
                fix = f"Do without {shown}, or move that code to where the rule allows it."
                yield self._finding("symbol_violation", placed, claims, fix, ())

    def _bans(self) -> Iterator[_Ban]:
        match self._rule.body:
            case rules.DenyFlow(source, target):
                yield _Ban(source, [target])
            case rules.Layers(tiers):
                for at, tier in enumerate(tiers[1:], 1):
                    higher = [selector for above in tiers[:at] for selector in above]
                    yield from (_Ban(source, higher) for source in tier)
            case rules.Independent(members):
                groups = [group for member in members for group in self._groups(member)]
                yield from (
                    _Ban(one, [other for other in groups if other != one]) for one in groups
                )
            case rules.Only(source, allowed):
                for group in self._groups(source):
                    yield _Ban(group, [*allowed, group.parts[0]], is_allow_list=True)

    def _groups(self, selector: Selector) -> list[Selector]:
        """A set is one group, and so is each of the components that another selector has."""
        if self._selection.is_set(selector):
            return [selector]
        names = sorted(self._entities.select(selector))
        return [Selector(name, exceptions=selector.exceptions) for name in names]

    def _flows(self, ban: _Ban) -> Iterator[Finding]:
        selection = self._selection
        listed = ", ".join(map(str, ban.targets[: -1 if ban.is_allow_list else None]))
        why = f"which is not in {listed}" if ban.is_allow_list else "which is in {}"
        for use, source_fit in self._uses(ban.source):
            forbids = self._forbidding(ban, use.source)
            targets, is_sure = selection.targets(use)
            fit = agreed(map(forbids, targets))
            fit = fit if is_sure else min(fit, Fit.MAYBE)
            target = max(targets, key=forbids, default=None)
            # To call an inherited method is to use the class that it is called on.
            receiver = use.target.receiver
            if receiver and forbids(receiver) > fit:
                target, fit = receiver, forbids(receiver)
            if target is None or not (fit := min(fit, source_fit)):
                continue
            end = max(ban.targets, key=lambda selector: selection.covers(selector, target))
            placed = self._use(use, target.title, target, fit, why.replace("{}", str(end)))
            if self._view.counts(placed):
                there = (
                    f"(not {_is_in(target, listed)})" if ban.is_allow_list else _is_in(target, end)
                )
                claims = [_is_in(use.source, ban.source), _uses(use, target.title), there]
                support = [*self._why_in(ban.source, use.source), *self._why_in(end, target)]
                fix = f"Have {use.source.title} do without {target.title}, or move one of the two."
                yield self._finding(violation_type(self._rule), placed, claims, fix, support)

    def _forbidding(self, ban: _Ban, source: Symbol) -> Callable[[Symbol], Fit]:
        selection, around = self._selection, source.enclosing

        def forbids(target: Symbol) -> Fit:
            if ban.is_allow_list:
                is_own = target.enclosing[-1] in around
                allowed = best(selection.covers(selector, target) for selector in ban.targets)
                return Fit.NO if is_own else allowed.opposite
            # What is selected may use itself.
            ends = (end for end in ban.targets if selection.covers(end, target))
            others = (end for end in ends if selection.holder(end, target) not in around)
            return best(selection.covers(end, target) for end in others)

        return forbids

    # Evidence

    def _use(self, use: Use, shown: str, target: Symbol | None, fit: Fit, why: str) -> PlacedFact:
        source = use.source
        message = f"{_described(source)} {_VERBS[use.kind]} '{shown}', {why}"
        if fit is Fit.MAYBE and use.target.may_be_any:
            message += f", if that is what '{use.target.last_part}' means here"
        kind: FactKind = "call" if use.kind == "call" else "dependency"
        data = StatementData(None if source.kind == "file" else source.title)
        file = FileRef(target.file) if target else None
        said = Fact(kind, use.line, message, _confidence(fit), file, use.type_only, data=data)
        return self._placed(source.file, shown, said)

    def _why_in(self, selector: Selector, symbol: Symbol) -> list[PlacedFact]:
        if not (self._selection.is_set(selector) and self._selection.covers(selector, symbol)):
            return []
        holder = self._selection.holder(selector, symbol)
        said = Fact("declaration", holder.line, f"{_described(holder)} is in {selector.name}")
        return [self._placed(holder.file, holder.title, said), *self._bases(holder)]

    def _bases(self, symbol: Symbol) -> list[PlacedFact]:
        """A change to a base class can bring a class into a set, so it takes part too."""
        sets = self._entities.spec.symbols
        behind = selectors_behind(rules.selectors_of(self._rule.body), sets)
        keys = (key for part in behind if part.name in sets for key in sets[part.name].keys)
        if all(key.name != "extends" for key in keys):
            return []
        facts = []
        for outer in symbol.enclosing:
            for base in (s for r in self._table.references(outer, "extends") for s in r.symbols):
                said = Fact("declaration", base.line, f"'{outer.title}' extends '{base.title}'")
                facts.append(self._placed(base.file, base.title, said))
        return facts

    def _placed(self, path: str, target: str, said: Fact) -> PlacedFact:
        owners = self._entities.outline.owners.get(path) or (None,)
        repo_id, extractor = self._view.reader.graph.repo_id, self._view.files.extractor(path)
        return statement(repo_id, owners[0], target, path, said, extractor, said.line)

    def _finding(
        self,
        violation: str,
        placed: PlacedFact,
        claims: Sequence[str],
        fix: str,
        support: Iterable[PlacedFact],
    ) -> Finding:
        rule, message = self._rule, placed.fact.evidence
        offence = all_of(claims)
        case = Refutation(rule.id, f"(not {offence})", [(placed.id, offence)], declared=_DECLARED)
        support = list({fact.id: fact for fact in support}.values())
        files = {fact.file: fact.fact.evidence for fact in reversed(support)}
        files = {placed.file: message} | {
            path: files[path] for path in files if path != placed.file
        }
        advice = Advice("remove_dependency", list(filter(None, [placed.subject])), files, fix)
        subjects = rules.written_arguments(rule.body)
        return finding_at(
            rule, violation, subjects, placed, message, advice, refutation=case, support=support
        )


def _confidence(fit: Fit) -> Confidence:
    return "definite" if fit is Fit.YES else "probable"


def _described(symbol: Symbol) -> str:
    return "The file" if symbol.kind == "file" else f"{symbol.kind.title()} '{symbol.title}'"


def _is_in(symbol: Symbol | str, group: object) -> str:
    name = symbol if isinstance(symbol, str) else symbol.title
    return f"(selected {text(name)} {text(str(group))})"


def _uses(use: Use, target: str) -> str:
    return f"(uses {text(use.source.title)} {text(target)})"
