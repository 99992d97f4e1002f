"""Stable ids: segments joined by `:`, with no line number, absolute path or time."""


def join(*segments: object) -> str:
    texts = [*map(str, segments)]
    joined = ":".join(texts)
    if "%" not in joined and joined.count(":") < len(texts):  # nothing needs escaping
        return joined
    return ":".join(text.replace("%", "%25").replace(":", "%3A") for text in texts)


def split(identifier: str) -> list[str]:
    return [segment.replace("%3A", ":").replace("%25", "%") for segment in identifier.split(":")]
