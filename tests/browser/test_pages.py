"""Every page of each kind of sample run, and of a user's file."""

import csv
import zipfile

import pytest
from axe_playwright_python.sync_playwright import Axe

import assets
from tests.browser.reader import Reader, offline, viewer
from tests.support import model_arrays, saved

# The search holds a detector of its own.
SAMPLES = (
    "structured",
    "encoder_shared_state",
    "concat_class8_marginals",
    "pendulum",
    "detector_pacman",
    "search_seaquest",
)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    arrays = model_arrays()
    arrays |= {"generated_next_state": arrays["state"], "split": ["train"] * 300 + ["test"] * 100}
    return *(assets.RUNS / name for name in SAMPLES), saved(tmp_path_factory.mktemp("own") / "mine.npz", **arrays)


@pytest.fixture(scope="module")
def file(tmp_path_factory, sources):
    """The page as a colleague gets it: out of the ZIP."""
    folder = tmp_path_factory.mktemp("bundle")
    offline(folder, *sources, "--formats", "zip")
    zipfile.ZipFile(folder / "bundle.zip").extractall(folder)
    return (folder / "index.html").as_uri()


@pytest.fixture(scope="module", params=["viewer", "file"])
def address(request, sources, file):
    if request.param == "file":
        yield file
    else:
        with viewer(*sources) as served:
            yield served


def every_page(reader):
    links = reader.page.locator("nav a").evaluate_all("(all) => all.map((link) => link.hash.slice(1))")
    assert len(links) >= 7
    for link in links:
        yield reader.go(link)


SHOWN = """(article) => JSON.stringify([
    [...article.querySelectorAll('.plot')].map(({ data, layout }) => [data, layout.shapes, layout.yaxis]),
    [...article.querySelectorAll('.switch')].map((block) => block.textContent)])"""
VALUES = "(all) => all.flatMap((one) => one.options ? [...one.options] : [one]).map((option) => option.value)"


def test_every_control_changes_what_is_shown(visit, address):
    for reader in every_page(visit(address)):
        assert reader.article.locator(".plot:empty").count() == 0
        first = reader.chosen()
        for name, value in first.items():
            control, before = reader.article.locator(f"[data-control='{name}']"), reader.article.evaluate(SHOWN)
            if control.first.get_attribute("type") == "range":
                control.press("Home" if value != "0" else "End")
                assert reader.settled().article.evaluate(SHOWN) != before, (reader.page.url, name)
                continue
            reader.choose(**{name: next(other for other in control.evaluate_all(VALUES) if other != value)})
            assert reader.article.evaluate(SHOWN) != before, (reader.page.url, name)
            reader.choose(**{name: value})


@pytest.mark.parametrize(("width", "scheme"), [(390, "dark"), (1400, "light")])
def test_no_page_overflows_and_axe_finds_nothing_serious(visit, file, width, scheme):
    for reader in every_page(visit(file, viewport={"width": width, "height": 900}, color_scheme=scheme)):
        assert reader.page.evaluate("document.documentElement.scrollWidth") <= width, reader.page.url
        found = Axe().run(reader.page, context={"exclude": [[".plot svg"]]}).response["violations"]
        serious = [(v["id"], v["nodes"][0]["html"][:200]) for v in found if v["impact"] in ("serious", "critical")]
        assert serious == [], reader.page.url
        reader.article.evaluate("(article) => article.replaceChildren()")  # axe would walk its drawings at every page


def test_with_scripts_off_the_text_tables_and_pictures_are_there(browser, file):
    reader = Reader(browser.new_context(java_script_enabled=False, viewport={"width": 390, "height": 900}), file)
    reader.page.goto(file)
    overview = reader.page.locator("#overview")
    assert "times the floor" in overview.inner_text()
    assert overview.locator("table:visible").count() == overview.locator(".diagram svg:visible").count() == 1
    assert overview.locator("[data-figure=toy] img").bounding_box()["height"] > 100
    assert reader.page.locator("#inspect [data-figure] img:visible").count() == 2
    assert reader.page.locator("select:visible, .plot:visible").count() == 0
    assert reader.complaints == []
    reader.page.context.close()


def test_the_policy_blocks_the_network(visit, file):
    reader = visit(file)
    blocked = """() => new Promise((resolve) => {
        document.addEventListener('securitypolicyviolation', (event) => resolve(event.effectiveDirective));
        fetch(location.href).catch(() => {});
    })"""
    assert reader.page.evaluate(blocked) == "connect-src"
    reader.complaints.clear()


def test_tables_sort_and_download(visit, address):
    reader = visit(address, "compare")
    card = reader.article.locator("figure", has_text="Leaderboard").first
    for _ in range(2):
        card.get_by_role("button", name="Coverage").click()
    shares = [float(text[:-1]) for text in card.locator("tbody:not(.references) td:nth-child(4)").all_inner_texts()]
    assert shares == sorted(shares, reverse=True)
    with reader.page.expect_download() as download:
        card.get_by_text("CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert sorted((round(100 * float(row["Coverage"]), 1) for row in rows[:-1]), reverse=True) == shares


def test_the_description_is_copied_as_markdown(visit, address):
    reader = visit(address, "overview", permissions=["clipboard-read", "clipboard-write"])
    reader.article.get_by_text("Copy as Markdown").click()
    reader.article.get_by_text("Copied").wait_for()
    copied = reader.page.evaluate("navigator.clipboard.readText()")
    assert "| Run | Joint SW1 |" in copied
    assert "- Samples at different times are unrelated draws" in copied


def test_the_theme_button_restyles_the_figures(visit, address):
    reader = visit(address, "overview")
    reader.page.get_by_label("Switch between light and dark").click()
    assert reader.settled().plot.evaluate("(plot) => plot.layout.paper_bgcolor") == "#171c24"


def test_a_worst_prediction_opens_with_its_error_in_view(visit, address, sources):
    reader = visit(address, "mine-inspect")
    link = reader.article.locator("td button").nth(2)
    row, arrays = int(link.inner_text()), model_arrays()
    link.click()
    ends = [reader.settled().pixel(2, *arrays[name][row, :2]) for name in ("next_state", "predicted_next_state")]
    assert abs(reader.drawn("connectors", 2) - ends).max() < 1
    assert len(reader.drawn("connectors", 1)) == 0

    reader.choose(origin="zero")
    steps = [(arrays[name] - arrays["state"])[row, :2] for name in ("next_state", "predicted_next_state")]
    assert abs(reader.drawn("connectors", 2) - [reader.pixel(2, *step) for step in steps]).max() < 1
