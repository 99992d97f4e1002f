"""What the modules for message brokers share.

Their libraries differ in every language, so a call is known by its method's name. It is certain
if the object comes from the broker's library, and probable if it is only named like one that does.
"""

import re
from collections.abc import Callable, Iterable
from functools import partial

from archproof.extract.endpoints.evaluation.alternatives import (
    alternatives,
    either,
    force,
    items_of,
)
from archproof.extract.endpoints.evaluation.annotations import annotations, has_annotation
from archproof.extract.endpoints.evaluation.classes import methods_of
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import Pieces, literals, map_pieces
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    Closure,
    External,
    Handle,
    Module,
    Record,
    Value,
    name_of,
)
from archproof.extract.endpoints.findings import findings
from archproof.extract.endpoints.findings.requests import messages, topic
from archproof.extract.endpoints.findings.topics import Topic
from archproof.extract.endpoints.frameworks.basics import spring_text
from archproof.extract.endpoints.frameworks.composed import (
    JVM_ANNOTATION,
    composed,
    declared_names,
    decorator_around,
    meta_annotations,
    returned_decorators,
)
from archproof.languages import ir, is_test
from archproof.model.facts import FactKind, Gap

Names = Callable[[Call], Value | Topic]  # a call's topics, or NULL if it is no such call after all
PUBLISHES: FactKind = "publishes_topic"
SUBSCRIBES: FactKind = "subscribes_topic"

_ANY_BROKER = "<broker>"  # the name of the rules that say whether a receiver is a broker's
_NAME = "<name>"  # the field in which the object for a topic or a queue keeps its name
_CONSTANT = re.compile(r"(\w+\.[A-Z]\w*)(?:\.(?:value|(?:name|getValue|ToString|String)\(\)))?$")
_GENERAL_WORD = re.compile(r"(?i)\.(topic|subject|queue|channel|routing_?key)?_?(name|value)?$")
_NO_BINDING = "Nothing in this code subscribes to the topic, so its receivers may be unknown"
_CONTEXT = re.compile(r"(?i)ctx|context|^c$")


def argument(index: int | None, *keys: str) -> Callable[[Call], Value]:
    """Finds the topics by position, by keyword, or in the options that are the first argument."""

    def names(call: Call) -> Value:
        first = call.given(0)
        if isinstance(first, Handle) and first.kind.endswith(".request"):
            return field_of(first, *keys)
        return call.option(first, *keys) if type(first) is Record else call.given(index, *keys)

    return names


def field_of(request: Handle, *keys: str) -> Value:
    """The first of these fields that a request has, however its language spells them."""
    fields = {name.lower(): value for name, value in request.fields.items()}
    return next((force(fields[key.lower()]) for key in keys if key.lower() in fields), NULL)


def after_context(call: Call) -> int:
    """The position of the first argument that is not Go's context."""
    return int(call.language == "go" and bool(_CONTEXT.search(name_of(call.given(0)))))


def last_segment(address: Value, separator: str) -> Value:
    """The name at the end of a URL, a path or an ARN."""

    def cut(pieces: Pieces) -> Pieces:
        for index in reversed(range(len(pieces))):
            if isinstance(piece := pieces[index], str) and separator in piece:
                return (piece.rpartition(separator)[2], *pieces[index + 1 :])
        return pieces

    items = [named(item) for item in items_of(address)]
    return either(item if _constant(item) else map_pieces(item, cut) for item in items)


def destination(kind: str, name: Value) -> Handle:
    """The object for one topic, queue or exchange."""
    return Handle(kind, {_NAME: name})


def named(value: Value) -> Value:
    """The name of a destination. Any other value is taken to be a name already."""
    return either(
        choice.fields.get(_NAME, UNKNOWN) if isinstance(choice, Handle) else choice
        for choice in alternatives(value)
    )


def own_name(call: Call) -> Value:
    return named(call.receiver)


def _constant(value: Value) -> str:
    """`{Subjects.OrderPlaced}`, for a constant of a package that is not in the repository.

    Its value is unknown, but both ends of the message take it from the same package.
    """
    value = force(value)
    match = _CONSTANT.search(value.name) if type(value) is External else None
    if not match or "()" in match.string[: match.start()] or _GENERAL_WORD.search(match[1]):
        return ""
    return f"{{{match[1]}}}"


def report_topics(
    call: Call, kind: FactKind, framework: str, topics: Value | Topic, is_sure: bool = True
) -> Value | None:
    """Reports each of the topics. It gives None if there are none, as a rule then does."""
    target = topics if isinstance(topics, Topic) else Topic(topics)
    names = [
        named(item) for item in items_of(target.name) if type(force(item)) not in (Closure, Record)
    ]
    constants: list[Value] = [*filter(None, map(_constant, names))]
    texts = [name for name in names if not _constant(name)]
    routing = [_constant(name) or name for name in map(named, target[1:])]
    for group, is_known in ((texts, is_sure), (constants, False)):
        if group:
            topic(call, kind, framework, Topic(either(group), *routing), is_known)
    return UNKNOWN if names else None


class Broker:
    def __init__(
        self, rules: Rules, name: str, library: str, variable: str, framework: str = ""
    ) -> None:
        """`library` fits the names of its types, and `variable` what people call its objects."""
        self._rules, self._name, self._framework = rules, name, framework or name
        self._library, self._variable = re.compile(library, re.I), re.compile(variable, re.I)
        rules.type("*")(self._typed)
        rules.call(_ANY_BROKER)(lambda call: self.owns(call.receiver) or None)

    def _typed(self, call: Call) -> Value | None:
        kind = name_of(call.given(0))
        is_ours = call.frame.module.has_marker(self._name) and self._library.search(kind)
        return External(f"{kind}()") if is_ours else None

    def owns(self, value: Value) -> bool:
        return type(value) is External and bool(self._library.search(value.name))

    def may_own(self, call: Call) -> bool:
        """Whether the receiver is of this library, or is named so and is of no other broker's."""
        return self.owns(call.receiver) or bool(
            call.frame.module.has_marker(self._name)
            and type(call.receiver) is not Closure
            and self._variable.search(ir.last_name(call.receiver_node))
            and not call.by_rule("call", _ANY_BROKER)
        )

    def methods(self, kind: FactKind, names: str, topics: Names) -> None:
        def rule(call: Call) -> Value | None:
            if not self.may_own(call):
                return None
            return report_topics(
                call, kind, self._framework, topics(call), self.owns(call.receiver)
            )

        self._rules.method_name(names)(rule)

    def functions(self, kind: FactKind, names: str, topics: Names) -> None:
        """Adds rules for functions or constructors. Their result stays a value of the library."""

        def rule(call: Call) -> None:
            report_topics(call, kind, self._framework, topics(call))

        self._rules.call(names)(rule)

    def destinations(self, names: str, kind: str, name: Callable[[Call], Value]) -> None:
        """Adds rules for the methods that give the object for one topic or queue."""
        self._rules.method_name(names)(
            lambda call: destination(kind, name(call)) if self.may_own(call) else None
        )

    def requests(self, names: str, *positional: str) -> None:
        """Adds rules for the objects that a constructor, an initialiser or a builder fills in."""
        kind = f"{self._name}.request"

        def create(call: Call) -> Value:
            return Handle(kind, dict(zip(positional, call.arguments, strict=False)) | call.keywords)

        def fill_in(call: Call) -> None:
            if call.arguments:
                call.handle.fields[re.sub("^(with|set)", "", call.name)] = call.arguments[0]

        self._rules.call(names)(create)
        self._rules.call(f"{kind}:*")(fill_in)

    def annotated(self, kind: FactKind, names: str, topics: Names) -> None:
        """Adds rules for the annotations of a class or a method."""

        def own_annotations(interpreter: Interpreter) -> set[str]:
            """A project's annotation may carry the broker's. The topic belongs to each use."""
            is_jvm = interpreter.language == "jvm"
            if not is_jvm and interpreter.language != "typescript":
                return set()
            declaration = JVM_ANNOTATION if is_jvm else decorator_around(*names.split())
            find = partial(declared_names, interpreter, self._name, declaration)
            return interpreter.once(own_annotations, find)

        def written_on(interpreter: Interpreter, declared: Class | Closure) -> Iterable[Call]:
            if has_annotation(declared, *own_annotations(interpreter)):
                expand = meta_annotations if interpreter.language == "jvm" else returned_decorators
                return composed(interpreter, declared, names.split(), expand)
            is_ours = declared.module.has_marker(self._name)
            return annotations(interpreter, declared, *names.split()) if is_ours else ()

        def hook(interpreter: Interpreter, holder: Class) -> None:
            own = own_annotations(interpreter)
            if holder.name in own or not (own or holder.module.has_marker(self._name)):
                return
            declarations: list[Class | Closure] = [holder, *methods_of(holder)]
            for declared in declarations:
                for call in written_on(interpreter, declared):
                    given = topics(call)
                    target = given if isinstance(given, Topic) else Topic(given)
                    filled = Topic(*(spring_text(call.frame, part) for part in target))
                    report_topics(call, kind, self._framework, filled)

        self._rules.extra_words(own_annotations)
        self._rules.each_class(hook)

    def expects_bindings(self) -> None:
        """A topic of this broker reaches only its subscriptions, which are often made elsewhere."""

        def add_gaps(interpreter: Interpreter) -> None:
            ours = [sent for sent in messages(interpreter) if sent.framework == self._framework]
            bound = {
                name for end in ours if end.kind == SUBSCRIBES for name in literals(end.target)
            }
            for end in ours:
                if end.kind == PUBLISHES and not bound.issuperset(literals(end.target)):
                    path, line = end.written_at
                    if not is_test(path):
                        gap = Gap("unsupported_broker", path, line, _NO_BINDING)
                        findings(interpreter).gaps.add((path, gap))

        @self._rules.each_file
        def once(interpreter: Interpreter, module: Module) -> None:
            interpreter.once(add_gaps, lambda: add_gaps(interpreter))
