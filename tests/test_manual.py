"""The manual's pages hang together."""

import re

import pytest

import resources
from engine.analyses import registry
from engine.data.readers.options import ReadOptions
from engine.spec import field_types
from gui.help_pages import HOME, anchor, read_pages

PAGES = read_pages(resources.HELP)


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_to_a_page_and_a_heading(name):
    for target, heading in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", PAGES[name].text):
        path = resources.HELP / (target or f"{name}.md")
        assert path.is_file(), target
        if heading:
            assert heading in map(anchor, re.findall(r"^#+ (.+)", PAGES[path.stem].text, re.MULTILINE))


def test_the_contents_list_every_page():
    assert [name for name in PAGES if name != HOME and f"({name}.md)" not in PAGES[HOME].text] == []


def test_every_analysis_has_its_page():
    assert {kind.help_page for kind in registry().values()} <= set(PAGES)


def test_the_scripting_page_names_every_option_for_reading():
    assert [name for name in field_types(ReadOptions) if f"`{name}`" not in PAGES["scripting"].text] == []
