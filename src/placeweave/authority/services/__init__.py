"""Authorities that are asked over HTTP."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from placeweave.authority.services.service import Service

SERVICES = {
    "shanghai": "shanghai.ShanghaiLibrary",
    "viaf": "viaf.Viaf",
    "lc": "congress.LibraryOfCongress",
    "wikidata": "wikidata.Wikidata",
    "gnd": "gnd.Gnd",
    "getty": "getty.Getty",
}


def open_service(name_or_url: str) -> "Service | None":
    """A service by its name, or by the URL of its Reconciliation API. None for any other text.

    Nothing is sent until the service is asked something.
    """
    if name_or_url.lower().startswith(("http://", "https://")):
        from placeweave.authority.services.reconciliation import Reconciliation

        return Reconciliation.at(name_or_url)
    if (name := name_or_url.lower()) not in SERVICES:
        return None
    from placeweave.authority.services.transport import Transport

    module, _, class_name = SERVICES[name].partition(".")
    kind = getattr(import_module(f"{__name__}.{module}"), class_name)
    service: Service = kind(name, Transport.named(name, kind.address, pause=kind.pause))
    return service
