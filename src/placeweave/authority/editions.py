"""Links against a later edition of an authority file, whose name and records may have changed."""

from collections import defaultdict
from collections.abc import Iterable

from placeweave.authority.index import Index
from placeweave.authority.links import Link
from placeweave.authority.matching import may_be_headed

_SAMPLE = 200


def change(link: Link, index: Index) -> str:
    """What has become of the record that a link was made to. Empty if it is still there."""
    if (record := index.get(link.target_id)) is None:
        return f"{link.authority} no longer has {link.target_id}"
    if link.target_label and not may_be_headed(record, link.target_label, index):
        return f'{link.target_id} was "{link.target_label}", and is now "{record.name}"'
    return ""


def known_as(index: Index, links: Iterable[Link]) -> str:
    """The file's own name, unless it has most of the records linked under another file's."""
    by_file = defaultdict(list)
    for link in links:
        if link.authority == index.name:
            return index.name
        if link.target_label and link.authority_version.startswith("sha256:"):
            by_file[link.authority].append(link)

    def share_kept(name: str) -> float:
        sample = by_file[name][:: len(by_file[name]) // _SAMPLE + 1]
        return sum(not change(link, index) for link in sample) / len(sample)

    share, name = max(((share_kept(name), name) for name in by_file), default=(0, ""))
    return name if share > 0.5 else index.name
