import pytest

from placeweave.errors import InputError
from placeweave.store.engine import Engine
from placeweave.store.releases import Release, Releases
from placeweave.workflows.snapshot import snapshot


def release_of(folder, quads):
    (folder / "data.nq").write_text(quads)
    return snapshot([folder / "data.nq"], folder / "releases")


def test_pruning_keeps_the_newest_the_current_and_one_in_use(tmp_path):
    first, second, third, fourth = (
        release_of(tmp_path, f'<urn:a> <urn:p> "{n}" .') for n in range(4)
    )
    releases = Releases(tmp_path / "releases")
    releases.switch(first.id)
    with second.held():
        assert releases.prune(keep=1) == [third.id]
    assert releases.all() == [first, second, fourth]


@pytest.mark.parametrize(("text", "message"), [('{"format": 2}', "newer"), ("{", "damaged")])
def test_a_manifest_that_cannot_be_read_says_why(tmp_path, text, message):
    release = release_of(tmp_path, "<urn:a> <urn:p> <urn:b> .")
    (release.folder / "manifest.json").write_text(text)
    with pytest.raises(InputError, match=message):
        _ = release.manifest


def test_a_file_with_only_named_graphs_gets_their_merge_as_default_graph(tmp_path):
    release = release_of(
        tmp_path, "<urn:a> <urn:p> <urn:b> <urn:g> .\n<urn:a> <urn:p> <urn:b> <urn:h> ."
    )
    engine = Engine.open(release)
    assert len(engine.query("SELECT * { ?s ?p ?o }").rows()) == 1
    assert len(engine.query("SELECT * { GRAPH ?g { ?s ?p ?o } }").rows()) == 2


def test_a_read_only_replica_clears_its_own_cache_of_pruned_releases(tmp_path, monkeypatch):
    monkeypatch.setattr("os.access", lambda *_: False)
    folders = [tmp_path / name for name in ("town/old", "town/new", "port/other")]
    for folder in folders:
        folder.mkdir(parents=True)
    caches = [Release(folder).cache_folder() for folder in folders]
    folders[0].rmdir()
    assert Release(folders[1]).cache_folder() == caches[1]
    assert [cache.exists() for cache in caches] == [False, True, True]
    assert not any(cache.is_relative_to(tmp_path) for cache in caches)
