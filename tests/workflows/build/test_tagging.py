from tests.projects import built, source

ROWS = """
site,tag,by
1,Trade,A
1,Faith,A
1,trade,B
2,Trade,A
2,Faith,B
2,Craft,Chief
3,Trade,A
3,,B
3,Slum,A
"""


def test_agreed_and_reviewed_tags_are_published_and_the_rest_listed(tmp_path):
    settings = source("sites", "historic-site", 'id = "id"') + source(
        "tagged", "tagging", 'record = "site", tag = "tag", tagger = "by"', 'reviewer = "Chief"'
    )
    town = built(tmp_path, settings, {"sites.csv": "id\n1\n2\n3\n", "tagged.csv": ROWS})
    assert town("?a pw:tag ?b") == [("site/sites/1", "tag/trade"), ("site/sites/2", "tag/craft")]
    assert (tmp_path / "review" / "tagged.csv").read_text("utf-8-sig").splitlines() == [
        "record,tag,given by,not given by",
        "1,Faith,A,B",
        "3,Trade,A,B",
        "3,Slum,A,B",
    ]
    assert town("?a a pw:CulturalTag") == ["tag/craft", "tag/trade"]
