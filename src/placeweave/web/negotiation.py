"""Choosing a media type by the Accept header, as RFC 9110 defines it."""

from collections.abc import Iterable, Iterator


def negotiate(accept: str | None, offered: Iterable[str]) -> str | None:
    """The offer that the client likes best, or None if it takes none.

    Of equally liked offers, one that the client names wins over a wildcard's, then the earlier.
    """
    qualities = dict(_ranges(accept or "*/*"))

    def liking(media_type: str) -> tuple[float, int]:
        bare = media_type.partition(";")[0]
        for vagueness, pattern in enumerate((bare, f"{bare.partition('/')[0]}/*", "*/*")):
            if pattern in qualities:
                return qualities[pattern], -vagueness
        return 0, 0

    best = max(offered, key=liking, default=None)
    return best if best is not None and liking(best)[0] > 0 else None


def _ranges(accept: str) -> Iterator[tuple[str, float]]:
    for item in accept.lower().split(","):
        pattern, *parameters = (part.strip() for part in item.split(";"))
        quality = next((it.removeprefix("q=") for it in parameters if it.startswith("q=")), "1")
        try:
            yield pattern, float(quality)
        except ValueError:
            continue
