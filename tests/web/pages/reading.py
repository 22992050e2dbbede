"""Reading a page as a person would: its text, and where its links lead."""

from html.parser import HTMLParser

from tests.web.pages.conftest import BASE

__all__ = ["BASE", "Page", "get"]

_VOID = {"meta", "link", "input", "img", "br"}


class Page(HTMLParser):
    """`text` is that of the whole page, and `sections` that of each element with an id."""

    def __init__(self, html):
        super().__init__()
        self.elements, self._open, self._words = [], [], {}
        self.feed(html)
        self.sections = {name: " ".join(words) for name, words in self._words.items()}
        self.text = self.sections["content"]

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        if tag not in _VOID:
            self._open.append(dict(attributes).get("id"))

    def handle_endtag(self, tag):
        if tag not in _VOID:
            self._open.pop()

    def handle_data(self, data):
        for name in filter(None, self._open):
            self._words.setdefault(name, []).extend(data.split())

    def values(self, *names):
        return [found[name] for _, found in self.elements for name in names if name in found]


def get(client, path, status=200, **parameters):
    response = client.get(path, params=parameters or None, headers={"accept": "text/html"})
    assert response.status_code == status, response.text
    return Page(response.text)
