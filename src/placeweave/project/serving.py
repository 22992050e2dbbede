"""The `[serve]` table of the project file."""

from pydantic import Field, field_validator

from placeweave.project.settings import Settings

_URL = r"^https?://[^\s/;,'\"]+(/\S*)?$"


class ServeSettings(Settings):
    """Where the site listens, and its limits."""

    host: str = "127.0.0.1"
    """The address to listen on. `0.0.0.0` opens the site to other machines."""
    port: int = Field(default=8000, ge=0, le=65535)
    """The port to listen on. 0 takes any free one."""
    prefix: str = Field(default="", pattern=r"^[\w.~/-]*$")
    """The path that a proxy serves the site under, such as `/heritage`."""
    origins: tuple[str, ...] = ("*",)
    """The sites whose scripts may read this one (CORS)."""
    timeout: float = Field(default=30, gt=0, le=86_400)
    """Seconds that a query may take, its wait for a worker included."""
    memory_mb: int = Field(default=1024, ge=64)
    """Memory that one query may take."""
    request_kb: int = Field(default=256, ge=1)
    """The size of the largest request."""
    result_mb: float = Field(default=100, gt=0)
    """The size of the largest answer, before compression."""
    workers: int = Field(default=2, ge=1)
    """Processes kept ready for new queries."""
    slow_workers: int = Field(default=2, ge=1)
    """Slow queries that may run at once, beside those."""
    queue: int = Field(default=128, ge=0)
    """Queries that may wait for a worker."""
    services: tuple[str, ...] = ()
    """The endpoints that a query may name after `SERVICE`."""
    backend: str | None = Field(default=None, pattern=_URL)
    """The SPARQL endpoint of a store that `push` has loaded, to answer queries from."""
    authority: str | None = None
    """An authority file for `/reconcile` to answer from, in place of the graph."""
    tiles: str | None = Field(default=None, pattern=_URL)
    """A base map's tile URL, with `{z}`, `{x}` and `{y}`. Pages then make requests to it."""
    tiles_credit: str = ""
    """The credit that the base map's owner asks for."""

    @field_validator("prefix")
    @classmethod
    def _one_leading_slash(cls, prefix: str) -> str:
        return f"/{prefix.strip('/')}".rstrip("/")
