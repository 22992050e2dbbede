import pytest

from placeweave.web.negotiation import negotiate


@pytest.mark.parametrize(
    ("accept", "chosen"),
    [
        (None, "text/html"),
        ("*/*", "text/html"),
        ("TEXT/Turtle; charset=utf-8", "text/turtle"),
        ("*/*, text/turtle", "text/turtle"),
        ("text/html;q=0.4, text/*;q=0.5", "text/turtle"),
        ("text/html;q=0, */*", "text/turtle"),
        ("text/html;q=high, text/turtle;q=0.1", "text/turtle"),
        ("image/png", None),
    ],
)
def test_the_best_liked_offer_wins(accept, chosen):
    assert negotiate(accept, ["text/html", "text/turtle"]) == chosen
