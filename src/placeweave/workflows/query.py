"""Asking questions of a project's release, or of any SPARQL endpoint."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from placeweave.errors import InputError, suggestion
from placeweave.project import PROJECT_FILE, Project
from placeweave.resources import built_in
from placeweave.store import origins
from placeweave.store.engine import Engine
from placeweave.store.queries import StoredQuery, stored_queries
from placeweave.store.releases import Releases
from placeweave.store.results import Result
from placeweave.store.worker import Isolated


@dataclass(frozen=True)
class Connection(Engine):
    """An engine with stored queries, in a process that an interruption or a crash can end alone."""

    backend: Isolated
    base: str
    query_files: Mapping[str, Path]
    _held: ExitStack = field(default_factory=ExitStack, repr=False)

    def stored(self, name: str, /, **arguments: object) -> Result:
        """Run a stored query. Each argument is read as its parameter's type."""
        query = self.stored_query(name)
        return self.query(query.text, query.values(arguments, base=self.base))

    def stored_query(self, name: str) -> StoredQuery:
        if name not in self.query_files:
            advice = suggestion(name, sorted(self.query_files))
            raise InputError(f'No file or stored query is named "{name}". {advice}')
        return StoredQuery.read(self.query_files[name])

    def stored_queries(self) -> dict[str, StoredQuery]:
        """The built-in queries and the project's, by name."""
        return stored_queries(self.query_files.values())

    def close(self) -> None:
        """End the process, and let the release be pruned."""
        self.backend.close()
        self._held.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def connect(
    folder: str | Path = ".",
    *,
    endpoint: str | None = None,
    release: str | None = None,
    timeout: float | None = None,
    services: Sequence[str] = (),
) -> Connection:
    """Connect to the project's current release, to an earlier one, or to a remote endpoint.

    `services` adds to the endpoints that `SERVICE` may call. An endpoint needs no project.
    """
    if timeout is not None and not 0 < timeout <= 10**8:
        raise InputError(f"A timeout of {timeout} seconds cannot be used. Give a number above 0.")
    if endpoint:
        if release:
            raise InputError("Name an endpoint or a release, not both.")
        return _remote(Path(folder), endpoint, timeout)
    project = Project.open(folder)
    settings = project.settings.serve
    settings = settings.changed(services=(*settings.services, *services))
    releases = Releases(project.releases)
    if release:
        chosen, settings = releases.get(release), settings.model_copy(update={"backend": None})
    else:
        chosen = origins.followed(releases, settings).current()
    # The project's folder comes last, so that a query can be edited and run with no build between.
    files = _by_name([*chosen.query_files(), *project.own_files("sparql", ".rq")])
    backend = Isolated(origins.source(chosen, settings), timeout=timeout)
    (held := ExitStack()).enter_context(chosen.held())
    return Connection(backend, chosen.manifest.base, files, held)


def _remote(folder: Path, url: str, timeout: float | None) -> Connection:
    from placeweave.store.remote import Endpoint

    base, files = "", list(built_in("sparql").glob("*.rq"))
    if (folder / PROJECT_FILE).is_file():
        project = Project.open(folder)
        base, files = project.settings.base, project.all_files("sparql", ".rq")
    return Connection(Isolated(Endpoint(url), timeout=timeout), base, _by_name(files))


def _by_name(files: list[Path]) -> dict[str, Path]:
    return {file.stem: file for file in files}
