import pytest
from choreographer.browsers import Chromium
from playwright.sync_api import sync_playwright

from tests.browser.reader import Reader


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "browser":
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="module")  # while Playwright runs, it owns the thread's event loop, which an export needs
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=Chromium.find_browser(skip_local=False), args=quiet)


@pytest.fixture
def visit(browser):
    """Opens tabs. None of them may log an error or ask another address for anything."""
    readers = []

    def open_tab(address, link="", **options):
        readers.append(Reader(browser.new_context(**{"viewport": {"width": 1400, "height": 1000}} | options), address))
        return readers[-1].go(link)

    yield open_tab
    for reader in readers:
        reader.page.context.close()
    assert [complaint for reader in readers for complaint in reader.complaints] == []
