"""Flat settings as a tree again, for the gateways whose routes are settings."""

import re
from collections.abc import Iterable, Iterator

from archproof.model.deployment import Forward, Setting


class Key:
    """A key with its values and the keys below it. One that nothing sets is empty."""

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.settings: list[Setting] = []  # more than one if deployments differ
        self._children: dict[str, Key] = {}

    def __getitem__(self, path: str) -> "Key":
        key = self
        for name in path.split("."):
            key = key._children.get(_relaxed(name)) or Key(name)
        return key

    def __iter__(self) -> Iterator["Key"]:
        """The items of a list come in the order of their numbers."""
        children = self._children.values()
        return iter(sorted(children, key=lambda key: key.name.zfill(9) * key.name.isdigit()))

    def __bool__(self) -> bool:
        return bool(self.settings or self._children)

    @property
    def text(self) -> str:
        return self.settings[-1].value if self.settings else ""

    @property
    def texts(self) -> list[str]:
        """Its own values, or the items of its list."""
        return [setting.value for key in (self, *self) for setting in key.settings if setting.value]

    @property
    def items(self) -> list[str]:
        """The same, where a list may also be written with commas."""
        return [item.strip() for text in self.texts for item in text.split(",") if item.strip()]

    @property
    def is_true(self) -> bool:
        return self.text.lower() == "true"

    @property
    def is_false(self) -> bool:
        return self.text.lower() == "false"

    def forward(self) -> Forward:
        """A route for all paths, at the line of this key or of the first below it."""
        if not self.settings:
            return next(iter(self)).forward()
        return Forward("/", "", self.settings[-1].file, self.settings[-1].line)

    def add(self, setting: Setting) -> None:
        is_variable = setting.key.isupper() and not re.search(r"[.:]|__", setting.key)
        key = self
        for name in filter(
            None, re.split("_" if is_variable else r"[.:\[\]]|__", setting.key)[:40]
        ):
            key = key._children.setdefault(_relaxed(name), Key(name))
        key.settings = [*(old for old in key.settings if old.variant == setting.variant), setting]


def key_tree(settings: Iterable[Setting]) -> Key:
    """A setting replaces the earlier ones of other variants."""
    root = Key()
    for setting in settings:
        root.add(setting)
    return root


def _relaxed(name: str) -> str:
    return re.sub(r"[-_]", "", name.lower())
