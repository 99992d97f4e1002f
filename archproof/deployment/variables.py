"""Variables as Compose files and Dockerfiles write them, and settings on a command line."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence

from archproof.deployment.settings.parsing import settings_in
from archproof.deployment.settings.secrets import is_secret
from archproof.deployment.settings.unread import missing_source
from archproof.model.deployment import Setting
from archproof.model.errors import ArchproofError

# A default may hold one more level of variables, as `${A:-${B:-c}}` does.
_VARIABLE = re.compile(
    r"\$(?:\$|([A-Za-z_]\w*+)|\{(\w++)(?:(:?[-+?])((?:[^{}]++|\{[^{}]*+\})*+))?\})"
)
_OPTION = re.compile(r"(?:--?D(?=[a-z]+[.=])|--?)([A-Za-z][\w.:\[\]-]*)(?:=(.*))?", re.DOTALL)
_ASSIGNMENT = re.compile(r"([A-Z][A-Z0-9_]+)=(.+?);?")
_JVM_OPTIONS = re.compile(r"\w*JAVA\w*_(?:OPTS|OPTIONS|ARGS)\w*|(?:JVM|CATALINA)_(?:OPTS|ARGS)")
_LONGEST_VALUE = 4096  # variables can double each other


def expanded(text: str, variables: Mapping[str, str], keeps_unset: bool = False) -> str:
    """A variable that is not set becomes empty, or stays as `${NAME}` if `keeps_unset` is true.

    A secret counts as not set and loses its default, so that it reaches no other setting.
    """

    def value_of(match: re.Match[str]) -> str:
        name, operator, other = match[1] or match[2], match[3] or "", match[4] or ""
        if name is None:
            return "$"
        unset = f"${{{name}}}" if keeps_unset else ""
        if is_secret(name):
            return unset
        value = variables.get(name)
        is_set = bool(value) if operator.startswith(":") else value is not None
        if operator.endswith("+"):
            return expanded(other, variables, keeps_unset) if is_set else ""
        if operator.endswith("-") and not is_set:
            return expanded(other, variables, keeps_unset)
        return unset if value is None else value

    return _VARIABLE.sub(value_of, text[:_LONGEST_VALUE])[:_LONGEST_VALUE]


def is_unknown(value: str) -> bool:
    """Whether it is one variable that only the person who deploys can fill in."""
    return re.fullmatch(r"\$\{\w+\}", value) is not None


def words_of(command: str | Sequence[str]) -> list[str]:
    """The words of a command. The script after `sh -c` is split too."""
    words = _split(command) if isinstance(command, str) else list(command)
    return [
        word
        for before, text in zip(["", *words], words, strict=False)
        for word in (_split(text) if re.fullmatch(r"-\w?c", before) else [text])
    ]


def _split(text: str) -> list[str]:
    try:
        return shlex.split(text[:_LONGEST_VALUE])
    except ValueError:  # A quote is not closed.
        return text[:_LONGEST_VALUE].split()


def options_in(words: Sequence[str], file: str, line: int, variant: str = "") -> Iterator[Setting]:
    """Reads `--key=value`, `--key value`, `-key=value`, `-Dkey=value` and a shell's `KEY=value`."""
    for word, following in zip(words, [*words[1:], "-"], strict=False):
        if option := _OPTION.fullmatch(word):
            if option[2] is not None:
                yield Setting(option[1], option[2], file, line, variant)
            elif len(option[1]) > 3 and not following.startswith("-"):
                yield Setting(option[1], following, file, line, variant)
        elif assignment := _ASSIGNMENT.fullmatch(word):
            yield Setting(assignment[1], assignment[2], file, line, variant)


def with_jvm_options(environment: Iterable[Setting]) -> list[Setting]:
    """Puts the properties in a variable such as JAVA_OPTS in its place. They override the rest."""
    plain, properties = list[Setting](), list[Setting]()
    for setting in environment:
        if _JVM_OPTIONS.fullmatch(setting.key):
            words = [word for word in words_of(setting.value) if "=" in word]
            properties += options_in(words, setting.file, setting.line, setting.variant)
        elif setting.key == "SPRING_APPLICATION_JSON":
            properties += _in_json(setting)
        else:
            plain.append(setting)
    return [*plain, *properties]


def _in_json(variable: Setting) -> list[Setting]:
    try:
        settings = settings_in("variable.json", variable.value)
    except ArchproofError:
        settings = []
    inside = [variable._replace(key=setting.key, value=setting.value) for setting in settings]
    return inside or [missing_source(variable.file, variable.line)]
