"""A first spec, from the code as it is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from archproof.formats.glob_nesting import lies_inside
from archproof.formats.globs import literal, matcher
from archproof.languages import LANGUAGES, suffix_of
from archproof.model.errors import ArchproofError
from archproof.model.folders import parent
from archproof.onboarding.drafts import Draft, Part, any_of, below, distinct_names
from archproof.onboarding.layering import rules_for
from archproof.onboarding.partition import Piece
from archproof.onboarding.projects import ANY_SOURCE_SET, ONE_SOURCE_SET, pieces_of
from archproof.onboarding.support import product_and_support, project_folders
from archproof.onboarding.survey import CodeOverview
from archproof.spec.vocabulary import NODE_TYPES, RESOURCE_TYPES

_HEADER = (
    "Drafted by `archproof init` from the code as it was. Rename, merge and split the components"
    " until this says what you intend. `archproof graph` draws them."
)
_MEANINGLESS = frozenset(["src", "main", "java", "kotlin", "Sources", "com", "org", "any.set"])
_NEAREST_TYPE = {"firebase": "firestore", "grpc_api": "grpc_service", "local_store": "sqlite"}
_USERS_SHOWN = 5


def draft_from_code(survey: CodeOverview) -> Draft:
    product, support = product_and_support(survey)
    if not product:
        languages = ", ".join(language.name for language in LANGUAGES)
        raise ArchproofError(
            "invalid_request", f"found no code to draft from. It reads {languages}"
        )
    projects = project_folders(survey.listing.files)
    pieces = pieces_of(product, survey.imports(product), projects, survey.service_roots())
    parts = _parts(pieces, support)
    ownership = survey.ownership(parts)

    def part_of(path: str) -> str | None:
        return next((ownership.components[name] for name in ownership.owners(path)), None)

    named = {part.name: piece for part, piece in zip(parts, pieces, strict=False)}
    blocks = rules_for(named, Counter(survey.flows(parts, product)), parts[-1].name)
    return Draft(_HEADER, parts, blocks, list(_technologies(survey, product, part_of)))


def _parts(pieces: list[Piece], support: Part) -> list[Part]:
    """The supporting code comes last."""
    *names, support_name = distinct_names([*map(_trail, pieces), [support.name]], "Root")
    globs = [_glob(piece).replace(ONE_SOURCE_SET, ANY_SOURCE_SET) for piece in pieces]
    parts = []
    for name, glob, piece in zip(names, globs, pieces, strict=True):
        # Globs that only cross share files, as `*.py` and `api{.py,/**}` would.
        exclude = [
            inner
            for inner, other in zip(globs, pieces, strict=True)
            if (piece.kind, other.kind) == ("rest", "module")
            and any(map(matcher(glob), other.files))
            and not lies_inside(inner, glob)
        ]
        parts.append(Part(name, glob, exclude, piece.kind == "family"))
    return [*parts, support._replace(name=support_name)]


def _trail(piece: Piece) -> list[str]:
    *folders, last = piece.path.split("/")
    last = piece.service or f"{last} {piece.inner}".strip()
    words = [word for word in folders if word not in _MEANINGLESS]
    return words if words and last in _MEANINGLESS and piece.kind != "module" else [*words, last]


def _glob(piece: Piece) -> str:
    if piece.kind == "module":
        beside = (path for path in piece.files if parent(path) == parent(piece.path))
        endings = sorted(literal(path[len(piece.path) :]) for path in beside)
        has_folder = len(endings) < len(piece.files)
        return literal(piece.path) + any_of([*endings, *["/**"] * has_folder])
    if piece.kind == "rest" and not piece.path:
        return "*." + any_of(sorted(suffix_of(path)[1:] for path in piece.files))
    if piece.kind == "family":
        return below(piece.path, f"*/{literal(piece.inner)}" if piece.inner else "*")
    return below(piece.path)


def _technologies(
    survey: CodeOverview, product: Sequence[str], part_of: Callable[[str], str | None]
) -> Iterator[str]:
    users: dict[str, set[str]] = defaultdict(set)
    for path, fact in survey.facts(product):
        # A repository's own driver table may use any text as a technology.
        is_known = fact.technology in NODE_TYPES | RESOURCE_TYPES | _NEAREST_TYPE.keys()
        if fact.technology and is_known and (user := part_of(path)):
            users[fact.technology].add(user)
    if users:
        yield f"// Technologies in use. To guard one: deny flow SomeComponent -> {min(users)}"
    for name, names in sorted(users.items()):
        kind = _NEAREST_TYPE.get(name, name)
        shown = ", ".join(sorted(names)[:_USERS_SHOWN]) + ", ..." * (len(names) > _USERS_SHOWN)
        yield f"{'node' if kind in NODE_TYPES else 'resource'} {name} : {kind} {{}}  // {shown}"
