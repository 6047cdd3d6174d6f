"""A page as a browser would take it apart."""

from html.parser import HTMLParser

VOID = ("meta", "link", "img", "hr")


class Parsed(HTMLParser):
    """Every tag must be closed, and in order."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.text, self._open = [], "", []
        self.feed(str(html))
        assert not self._open

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        self._open += [] if tag in VOID else [tag]

    def handle_endtag(self, tag):
        assert self._open.pop() == tag

    def handle_data(self, data):
        self.text += "" if self._open[-1:] in (["style"], ["script"]) else data.replace("\xa0", " ")

    def count(self, tag):
        return sum(name == tag for name, _ in self.elements)

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.elements if attribute in attributes]

    def check_links(self):
        """Each leads to one element of the page, and nothing is loaded."""
        ids = self.values("id")
        assert len(ids) == len(set(ids))
        assert set(self.values("href")) - {f"#{id}" for id in ids} == {"data:,"}
        assert all(source.startswith("data:image/svg+xml;base64,") for source in self.values("src"))
