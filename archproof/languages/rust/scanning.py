"""What one Rust file declares and names, as written."""

import re
from typing import TypedDict

from archproof.languages.rust.lexing import Code
from archproof.languages.rust.use_trees import Leaf, leaves

PRIVATE, CRATE, PUBLIC = range(3)
_MAX_DEPTH = 100  # of scopes, and of names in a path: beyond any real code

_NAME = rb"(?:r\#)?[A-Za-z_\x80-\xff][\w\x80-\xff]*+"
_KEYWORD = rb"(?:as|break|const|dyn|else|for|if|impl|in|let|match|mut|pub|return|where|while)\b"
_EVENTS = rb"""
    # Skipping runs of what starts no event is several times faster than trying every offset.
    (?>(?:
        [^{}\#:$\w\x80-\xff]++ | :(?!:)
        | (?!(?:pub|use|mod|extern|struct|enum|union|trait|type|r)\b)
          \w++(?![\x80-\xff]|\s*+(?:::|!))
    )*)
    (?P<event>
        (?P<open>\{) | (?P<close>\}) | \#\s*\[\s*(?P<attribute>path|cfg_attr)\b
        | (?<![\w$\#'\x80-\xff])(?:
            (?P<pub>pub\b\s*(?P<within>\(\s*(?:crate|super|self|in\b[^()]*)\s*\)\s*)?)?(?:
                (?P<use>use\b)(?!\s*<)
                | mod\s+(?P<mod>\$?NAME)\s*(?P<body>[;{])
                | extern\s+crate\s+(?P<extern>NAME)(?:\s+as\s+(?P<alias>NAME))?
            )
            | (?:struct|enum|union|trait|type)\s+(?P<type>(?!use\b)[a-z]\w*+)(?!\s*::)
            | pub\s*\(\s*in\b[^()]*\)
            | (?:(?:::)?\w+::)?(?:
                (?P<quoted>(?:parse_)?quote(?:_spanned)?|stringify) | (?P<include>include)
            )\s*!\s*(?=[({\[])
            | (?P<path>(?:::\s*)?(?!KEYWORD)\$?NAME(?:\s*::\s*NAME)+)
        )
        | \w++ | \W
    )"""
_EVENT = re.compile(_EVENTS.replace(b"KEYWORD", _KEYWORD).replace(b"NAME", _NAME), re.VERBOSE)
_BRACKET = re.compile(rb"[(\[{]|([)\]}])")
_USE_TREE = re.compile(rb"((?>(?:[\s:{},*$\x80-\xff]++|r#\w++|(?!use\b)\w++)*));")
_PATH_VALUE = re.compile(rb'\bpath\s*=\s*(?=")')
_FIRST_ARGUMENT = re.compile(rb'\s*[(\[{]\s*(?=")')
# A macro's braces, and the branches of `cfg_if!`, hold items of the module around them.
_MACRO_BODY = re.compile(rb"[\w)]\s*!\s*\Z")
_MACRO_BRANCH = re.compile(rb"(?:\)\s*\]|\belse|=>)\s*\Z")
_ASSOCIATED = re.compile(rb"(?<![-=\s])>::")  # as in `<T as Trait>::output::new`
_GOES_ON = re.compile(rb"\s*::\s*[${*]")


class ItemScope(TypedDict):
    """A file, an inline module, or a block that declares something."""

    outer: int  # the index of the scope around it, or -1
    is_module: bool
    # A module's visibility, line, scope (-1 for a file), and #[path]s; "" is the usual place.
    modules: dict[str, list[tuple[int, int, int, tuple[str, ...]]]]
    names: dict[str, list[tuple[int, str]]]  # what `use` binds, with visibility; "*" for globs
    crates: dict[str, str]  # `extern crate value as key`
    types: list[str]  # those in lower case, which a path could not tell from modules
    includes: list[tuple[int, str]]  # the line, and the file or "" if it is computed


class RustSummary(TypedDict):
    scopes: list[ItemScope]
    # The scope, the path, its line, whether it is imported, and the scheme of a first argument.
    paths: list[tuple[int, str, int, bool, str]]
    unparsed: list[int]  # the lines of paths that only the tokens gave
    doubts: list[tuple[int, str]]  # where a syntax error could hide a fact, and why


def new_scope(is_module: bool) -> ItemScope:
    return ItemScope(
        outer=-1, is_module=is_module, modules={}, names={}, crates={}, types=[], includes=[]
    )


class _Brace:
    def __init__(self, outer: "_Brace | None", transparent: bool = False) -> None:
        self.outer = outer
        self.transparent = transparent
        self.holder: _Brace = outer.holder if outer and transparent else self
        self.scope: ItemScope | None = None  # made when it first declares something
        self.index = -1


class _Scanner:
    def __init__(self, content: bytes) -> None:
        self._code = Code(content)
        self._text = self._code.text
        self._brace = _Brace(None)
        self._braces = [self._brace]
        self._paths: list[tuple[_Brace, str, int, bool, str]] = []
        self._places: list[str] = []  # from the attributes of the next module
        self._attribute_end = 0
        self._found = RustSummary(scopes=[], paths=[], unparsed=[], doubts=[])
        self._scope()["is_module"] = True

    def summary(self) -> RustSummary:
        at = 0
        while event := _EVENT.match(self._text, at):
            at = self._read(event) or event.end()
        if self._code.unclosed is not None:
            self._doubt(self._code.unclosed, "This comment or string is never closed")
        elif self._brace.outer:
            self._doubt(len(self._text.rstrip()), "A brace is never closed")
        depths = {-1: 0}
        for brace in self._braces:  # each comes after the one around it
            outer = brace.outer.index if brace.outer else -1
            if brace.scope:
                brace.scope["outer"], depths[brace.index] = outer, depths[outer] + 1
            else:
                brace.index = outer
        if max(depths.values()) > _MAX_DEPTH:
            raise RecursionError
        lines: dict[tuple[int, str, bool, str], int] = {}
        for brace, path, line, imported, scheme in self._paths:
            lines.setdefault((brace.index, path, imported, scheme), line)
        self._found["paths"] = [(i, p, line, used, s) for (i, p, used, s), line in lines.items()]
        return self._found

    def _read(self, event: re.Match[bytes]) -> int | None:
        """Returns where to go on, if not right after the event."""
        start = event.start("event")
        if event["path"]:
            self._read_path(event)
        elif event["open"]:
            before = (self._text, max(start - 80, 0), start)
            is_branch = self._brace.transparent and _MACRO_BRANCH.search(*before)
            self._open(bool(is_branch or _MACRO_BODY.search(*before)))
        elif event["close"]:
            if self._brace.outer is None:
                self._doubt(start, "This brace closes nothing")
            self._brace = self._brace.outer or self._brace
        elif event["use"]:
            return self._read_use(event)
        elif event["mod"]:
            self._read_module(event)
        elif event["extern"]:
            crate, name = _name(event["extern"]), _name(event["alias"] or event["extern"])
            self._scope()["crates"][name] = crate
            self._bind(event, Leaf("crate" if crate == "self" else f"::{crate}", name))
        elif event["type"]:
            self._scope()["types"].append(event["type"].decode())
        elif event["attribute"] and start >= self._attribute_end:
            self._attribute_end = self._end_of_group(start)
            values = _PATH_VALUE.finditer(self._text, start, self._attribute_end)
            places = [self._code.string_at(value.end()) or "" for value in values]
            self._places += places + [""] * bool(places and event["attribute"] == b"cfg_attr")
        elif event["include"]:
            self._scope()["includes"].append((self._code.line_at(start), self._argument(event)))
        elif event["quoted"]:  # code for another crate, or no code at all
            return self._end_of_group(start)
        return None

    def _read_path(self, event: re.Match[bytes]) -> None:
        path, start = (
            "".join(event["path"].decode().split()).replace("r#", ""),
            event.start("event"),
        )
        if _GOES_ON.match(self._text, event.end()):
            path += "::_"
        if path[0] != ":" or not _ASSOCIATED.match(self._text, max(start - 1, 0)):
            # Only the scheme is kept: the rest of a URL may hold a password.
            scheme = re.match(r"\w{1,20}(?=:)", self._argument(event))
            self._record(path, start, False, scheme[0] if scheme else "")

    def _read_use(self, event: re.Match[bytes]) -> int | None:
        tree = _USE_TREE.match(self._text, event.end())
        paths = leaves(tree[1].decode()) if tree else None
        if tree is None or paths is None:
            if not self._found["doubts"] and not self._code.is_in_macro(event.start("event")):
                self._doubt(event.start("event"), "This `use` has a syntax error")
            return None
        for leaf in paths:
            self._bind(event, leaf)
        return tree.end()

    def _read_module(self, event: re.Match[bytes]) -> None:
        name, scope, places = _name(event["mod"]), self._scope(), tuple(self._places) or ("",)
        self._places = []
        index = -1
        if event["body"] == b"{":
            self._open(transparent=False)
            self._scope()["is_module"] = True
            index = self._brace.index
        if index >= 0 or not name.startswith("$"):
            declared = _visibility(event), self._code.line_at(event.start("event")), index, places
            scope["modules"].setdefault(name, []).append(declared)

    def _bind(self, event: re.Match[bytes], leaf: Leaf) -> None:
        path = self._record(leaf.path, event.start("event"), True, "")
        if path and leaf.name != "_":
            self._scope()["names"].setdefault(leaf.name, []).append((_visibility(event), path))

    def _record(self, path: str, offset: int, imported: bool, scheme: str) -> str:
        """Records as much of `path` as comes before a macro's variable, and returns that."""
        if "$" in path:
            path = re.sub(r"(^|::)\$.*", "", re.sub(r"^\$crate\b", "crate", path))
        if path.count("::") > _MAX_DEPTH:
            raise RecursionError
        if path:
            line = self._code.line_at(offset)
            self._paths.append((self._brace, path, line, imported, scheme))
            if self._code.is_unparsed(offset):
                self._found["unparsed"].append(line)
        return path

    def _open(self, transparent: bool) -> None:
        self._brace = _Brace(self._brace, transparent)
        self._braces.append(self._brace)
        self._places = []

    def _scope(self) -> ItemScope:
        holder, scopes = self._brace.holder, self._found["scopes"]
        if holder.scope is None:
            holder.scope = new_scope(is_module=False)
            holder.index = len(scopes)
            scopes.append(holder.scope)
        return holder.scope

    def _argument(self, event: re.Match[bytes]) -> str:
        """Returns the string that starts the brackets after `event`, or ""."""
        argument = _FIRST_ARGUMENT.match(self._text, event.end())
        return (argument and self._code.string_at(argument.end())) or ""

    def _end_of_group(self, start: int) -> int:
        depth = 0
        for bracket in _BRACKET.finditer(self._text, start):
            depth += -1 if bracket[1] else 1
            if depth == 0:
                return bracket.end()
        self._doubt(start, "This bracket is never closed")
        return len(self._text)

    def _doubt(self, offset: int, why: str) -> None:
        self._found["doubts"].append((self._code.line_at(offset), why))


def _name(word: bytes) -> str:
    return word.decode().removeprefix("r#")


def _visibility(event: re.Match[bytes]) -> int:
    return PRIVATE if not event["pub"] else CRATE if event["within"] else PUBLIC


def read_summary(suffix: str, content: bytes) -> RustSummary:
    return _Scanner(content).summary()
