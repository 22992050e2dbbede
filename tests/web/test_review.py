import re

import pytest
from fastapi.testclient import TestClient

from placeweave.authority import sssom
from placeweave.web.review import create_app
from placeweave.workflows.link.sheet import reviewing_sheet
from tests.browser import serving
from tests.querying import TOWN, add_release, client_of
from tests.workflows.link.names import AUTHORITY, ELDER, YOUNGER

SHEET = """name,remark
Perpetua Oakhollow,<script>alert(1)</script>
Perpetua Oakhollow,second
Perpetua Oakhollow,third
Perpetua Oakhollow,fourth
Zebulon Quillfeather,
"""


@pytest.fixture
def worklist(tmp_path):
    (tmp_path / "authority.csv").write_text(AUTHORITY)
    (tmp_path / "names.csv").write_text(SHEET)
    with reviewing_sheet(tmp_path / "names.csv", str(tmp_path / "authority.csv")) as opened:
        yield opened


@pytest.fixture
def press(tab):
    def and_wait(key):
        with tab.expect_navigation():
            tab.keyboard.press(key)

    return and_wait


def on_disk(worklist):
    return [(link.verdict, link.target_id) for link in sssom.read(worklist.file)]


def test_a_review_by_keyboard_is_on_disk_after_each_key(worklist, tab, press):
    with serving(create_app(worklist, "Tester")) as address:
        tab.goto(address)
        assert "<script>alert(1)</script>" in tab.inner_text("main")
        press("2")
        assert on_disk(worklist) == [("accept", YOUNGER)]
        press("r")
        press("n")
        assert on_disk(worklist)[1:] == [("reject", ELDER), ("none", "")]
        press("u")
        press("z")
        assert len(on_disk(worklist)) == 3
        assert "third" in tab.inner_text("main")

        tab.keyboard.press("/")
        tab.keyboard.type("x:4")
        press("Enter")
        press("a")
        assert on_disk(worklist)[-1] == ("accept", "x:4")

        tab.fill("[name=least]", "30")
        with tab.expect_navigation():
            tab.click("text=Accept all")
        assert on_disk(worklist)[-1] == ("accept", ELDER)
        assert "Nothing in this list" in tab.inner_text("main")
    link = sssom.read(worklist.file)[0]
    assert (link.reviewer, link.authority_version) == ("Tester", worklist.authority.version)


def test_searching_and_filtering(worklist):
    client = TestClient(create_app(worklist, "Tester"), base_url="http://127.0.0.1")
    assert "Thistlewick, Barnaby" in client.get("/?search=thistlewick").text
    assert "<h1>Zebulon" in client.get("/?pile=all&name=QUILL").text


def test_only_the_page_itself_can_post(worklist):
    client = TestClient(create_app(worklist, "Tester"), base_url="http://127.0.0.1")
    page = client.get("/")
    token = re.search(r'name="token" value="(.+?)"', page.text)[1]
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert client.post("/", data={"action": "none", "token": "guess"}).status_code == 403
    assert client.get("/", headers={"host": "elsewhere.example"}).status_code == 400
    unknown = client.post("/", data={"action": "accept", "record": "x:9", "token": token})
    assert "Nothing was saved" in unknown.text
    assert on_disk(worklist) == []


def test_the_public_site_takes_no_decisions(tmp_path):
    add_release(tmp_path, TOWN)
    with client_of(tmp_path) as client:
        assert client.post("/", data={"action": "none"}).status_code == 405


def test_rows_that_say_the_same_can_be_decided_and_undone_together(worklist, tab, press):
    with serving(create_app(worklist, "Tester")) as address:
        tab.goto(address)
        press("n")
        assert "2 other rows have this name" in tab.inner_text("main")
        press("s")
        press("2")
        assert on_disk(worklist) == [("none", ""), *[("accept", YOUNGER)] * 3]
        press("z")
        assert on_disk(worklist) == [("none", "")]
