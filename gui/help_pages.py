"""The pages of the manual: their order, their titles, and searching them."""

import re
from dataclasses import dataclass
from pathlib import Path

HOME = "README"


@dataclass(frozen=True)
class Page:
    name: str  # of its file, without .md
    title: str
    text: str


def read_pages(folder: Path) -> dict[str, Page]:
    """The home page, then the pages in the order of its links, then any that it does not link to."""
    texts = {path.stem: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.md"))}
    linked = re.findall(r"\]\((?:\./)?([\w-]+)\.md[#)]", texts[HOME])
    names = [name for name in dict.fromkeys([HOME, *linked, *texts]) if name in texts]
    return {name: Page(name, _title(texts[name]) or name, texts[name]) for name in names}


def _title(text: str) -> str:
    heading = re.search(r"^# (.+)", text, re.MULTILINE)
    return heading[1].replace("`", "").strip() if heading else ""


def search(pages: dict[str, Page], query: str) -> list[Page]:
    """The pages with all the words: first those with them in the title, then by how often they occur."""
    words = query.casefold().split()

    def relevance(page: Page) -> tuple[int, int, int]:
        text = " ".join(page.text.casefold().split())
        in_title = sum(word in page.title.casefold() for word in words)
        return (in_title, text.count(" ".join(words)), sum(map(text.count, words))) if words else (0, 0, 0)

    found = (page for page in pages.values() if all(word in page.text.casefold() for word in words))
    return sorted(found, key=relevance, reverse=True)


def anchor(heading: str) -> str:
    """The name by which a link points to a heading, as on GitHub."""
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")
