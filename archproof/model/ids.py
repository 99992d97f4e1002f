"""Stable ids: segments joined by `:`, with no line number, absolute path or time."""


def join(*segments: object) -> str:
    return ":".join(str(each).replace("%", "%25").replace(":", "%3A") for each in segments)


def split(identifier: str) -> list[str]:
    return [each.replace("%3A", ":").replace("%25", "%") for each in identifier.split(":")]
