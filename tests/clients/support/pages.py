"""The HTML pages that zesim writes, as a browser would parse them."""

from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(text)
        self.tags = [tag for tag, _ in self.elements]

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)

    def rectangles(self, kind):
        return sum(tag == "rect" and attributes["class"] == kind for tag, attributes in self.elements)
