"""Which release a reader gets, and from which store, by the [serve] settings."""

from placeweave.project.serving import ServeSettings
from placeweave.store.local import Location
from placeweave.store.messages import Source
from placeweave.store.releases import Release, Releases


def followed(releases: Releases, settings: ServeSettings) -> Releases:
    """With a back end, the current release is the one last pushed there."""
    if settings.backend is None:
        return releases
    from placeweave.store.pushed import PushedReleases

    return PushedReleases(releases.folder, settings.backend)


def source(release: Release, settings: ServeSettings) -> Source:
    local = Location.of(release, settings.services)
    if settings.backend is None:
        return local
    from placeweave.store.pushed import Pushed

    return Pushed(settings.backend, release.id, local)
