"""Between IRIs and the site's own paths, which need not share a host or a prefix."""

import re
from urllib.parse import quote, unquote

import polars as pl

from placeweave.web.site import Site

RESOURCE = "/resource"

# An IRI below the base has that path here, unless a route has it or a browser would change it.
_DIRECT = r"^[^/?#]+/[^?#]+$"
_TAKEN = r"^(static|api|map|dumps|explore|reconcile|\.well-known)/|(^|/)(\.|%2[eE]){1,2}(/|$)"
_URL_SAFE = "/%:@!$&'()*+,;="
_BEYOND_ASCII = re.compile("(?:%[89A-Fa-f][0-9A-Fa-f])+")


def address(site: Site, iri: str, suffix: str = "") -> str:
    """Where this site describes the IRI."""
    path = iri.removeprefix(site.base)
    if path != iri and re.search(_DIRECT, path) and not re.search(_TAKEN, path):
        return site.url(f"/{quote(path, safe=_URL_SAFE)}{suffix}")
    return site.url(RESOURCE + suffix, iri=iri)


def addresses(site: Site, iris: pl.Expr) -> pl.Expr:
    """`address` for a whole column, escaping no more than a browser cannot escape by itself."""
    path = iris.str.strip_prefix(site.base)
    direct = (path != iris) & path.str.contains(_DIRECT) & ~path.str.contains(_TAKEN)
    parameter = iris.str.replace_many({sign: quote(sign) for sign in "%&#+"})
    return (
        pl.when(direct)
        .then(pl.lit(site.url("/")) + path)
        .otherwise(pl.lit(f"{site.url(RESOURCE)}?iri=") + parameter)
    )


def spellings(site: Site, path: str) -> list[str]:
    """The IRIs that a requested path may stand for: a client escapes what an IRI need not."""
    readable = _BEYOND_ASCII.sub(lambda escaped: unquote(escaped[0]), path)
    paths = dict.fromkeys([path, readable, unquote(path)])
    return [root + form[1:] for root in (site.base, site.absolute("/")) for form in paths]
