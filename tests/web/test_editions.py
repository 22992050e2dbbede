from placeweave.store.releases import Releases
from tests.querying import add_release, client_of, until


def said(client):
    response = client.get(
        "/sparql", params={"query": "SELECT ?o { ?s pw:says ?o }", "format": "csv"}
    )
    return response.text.split()[1], response.headers["etag"]


def test_a_bad_release_is_passed_over_and_a_served_one_is_not_pruned(tmp_path):
    releases = Releases(tmp_path / "releases")
    old = add_release(tmp_path, ":a pw:says 'old' .")
    bad = add_release(tmp_path, ":a pw:says 'bad' .")
    (bad.store_folder / "CURRENT").unlink()
    releases.switch(old.id)
    with client_of(tmp_path, workers=1) as client:
        word, old_tag = said(client)
        releases.switch(bad.id)
        until(lambda: client.get("/health").json() == {"status": "behind", "release": old.id})
        assert releases.prune(keep=0) == []
        assert said(client) == (word, old_tag)

        new = add_release(tmp_path, ":a pw:says 'new' .")
        until(lambda: client.get("/health").json() == {"status": "ok", "release": new.id})
        assert sorted(releases.prune(keep=0)) == sorted([old.id, bad.id])
        word, new_tag = said(client)
        assert (word, new_tag != old_tag) == ("new", True)
