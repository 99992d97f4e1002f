"""Whether code that was added could move, mount or reshape an endpoint that is there.

Such code need not name a framework or rebind a name. The search knows no one grammar, and errs
towards yes.
"""

import re
from collections.abc import Iterable

from tree_sitter import Node

from archproof.extract.overriding import has_bases, is_function, is_import
from archproof.languages.nodes import field

_ANNOTATIONS = ("decorator", "annotation", "marker_annotation", "attribute_list", "attribute_item")
_DOCBLOCK_ANNOTATION = re.compile(rb"(?s)/\*\*.*?(?<![\w.])@\\?[A-Z]")  # as PHP's `@Route`
_ROUTING = re.compile(
    rb"(?i)prefix|(?<!a)mount|rout(?:e|ing)|blueprint|middleware|topic|path_?base"
    rb"|(?:base|root|context)_?path"
)
_PATH = re.compile(rb"""[a-zA-Z$@]*["'`]/[\w{$]""")
_HOOK = re.compile(rb"constructor|__\w+|(?:get|set|is)[A-Z]\w*")
_DEFERRED = re.compile(
    r"arrow_function|function_expression|(?:singleton_)?method|constructor_declaration"
)
_CALL = re.compile(r"\w*(?:call|invocation|new|creation|await)(?:_expression)?")
_HOLDS_STATEMENTS = re.compile(
    r"(?:expression|go|defer|body)_statement|program|source_file|module|\w*block|statements|then"
)
_LOGGING = re.compile(
    rb"(?i)[\w$.:>-]*?(?<![a-z])(?:s?log|logger|logging|console|e?print(?:f|ln)?|puts|debug|info"
    rb"|warn)(?![a-z])"
)
_REQUIRE = re.compile(rb"""require\w*[( ]["'][^"']*["']\)?""")
_OWN_MEMBER = re.compile(rb"\$?(?:self|this|module|exports)\b")


def may_rewire(added: Iterable[Node], has_framework: bool, is_settings: bool) -> bool:
    """With `has_framework`, the file names one that may provide something."""
    pending = [(node, True) for node in added if not is_import(node)]
    for node, _ in pending:
        if is_settings or _follows_annotation(node) or _is_called_unasked(node, has_framework):
            return True
    while pending:
        node, runs_at_once = pending.pop()
        is_call = _CALL.fullmatch(node.type) is not None
        if is_import(node) or (is_call and _only_logs_or_imports(node)):
            continue
        if is_annotation(node) or has_bases(node) or _speaks_of_routes(node):
            return True
        if runs_at_once and (_is_statement(node) if is_call else _assigns_to_member(node)):
            return True
        runs_at_once &= not (is_function(node) or _DEFERRED.fullmatch(node.type))
        pending += ((child, runs_at_once) for child in node.named_children)
    return False


def is_annotation(node: Node) -> bool:
    if "comment" in node.type:
        return _DOCBLOCK_ANNOTATION.match(node.text or b"") is not None
    return node.type in _ANNOTATIONS


def _follows_annotation(node: Node) -> bool:
    """A declaration that is put there takes the annotation from the next one."""
    before = node.prev_named_sibling
    while before and "comment" in before.type and not is_annotation(before):
        before = before.prev_named_sibling
    return before is not None and is_annotation(before)


def _only_logs_or_imports(call: Node) -> bool:
    return bool(_LOGGING.match(call.text or b"") or _REQUIRE.fullmatch(call.text or b""))


def _speaks_of_routes(node: Node) -> bool:
    if "string" in node.type:
        return _PATH.match(node.text or b"") is not None
    is_name = "identifier" in node.type or node.type in ("name", "constant")
    return is_name and _ROUTING.search(node.text or b"") is not None


def _is_called_unasked(function: Node, has_framework: bool) -> bool:
    """Whether the language, a framework or a serialiser may call it for its name alone."""
    if not is_function(function):
        return False
    name = ((named := field(function, "name")) and named.text) or b""
    is_method = function.parent is not None and function.parent.parent is not None
    # A method of Go overrides that of an embedded type, which may be declared in another file.
    if field(function, "receiver") or name in (b"init", b"main"):
        return True
    return is_method and (has_framework or _HOOK.fullmatch(name) is not None)


def _is_statement(call: Node) -> bool:
    """A call whose result is dropped is made for its effect."""
    return call.parent is not None and _HOLDS_STATEMENTS.fullmatch(call.parent.type) is not None


def _assigns_to_member(node: Node) -> bool:
    target = (field(node, "left") or node.named_child(0)) if "assignment" in node.type else None
    text = (target and target.text) or b""
    return re.match(rb"[\w$]+(?:\.|::|->|\[)", text) is not None and not _OWN_MEMBER.match(text)
