"""Reports in a real Chromium: the one on PATH, or else Playwright's own."""

import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

SMALL = ["--set", "search.population=20", "--set", "search.generations=3", "--set", "test.episodes=40"]
HOSTILE = "</script><b>bold<!--"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a folder's report on a phone. By the end of the test it must not have complained or fetched anything."""
    page, trouble = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))

    def open_report(folder):
        file = tmp_path / folder / "report.html"
        assert file.stat().st_size < 2_000_000
        page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))
        page.goto(file.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        return page

    yield open_report
    page.close()
    assert not trouble


@pytest.mark.parametrize(
    "experiment", ["navigation-paper", "tiles", "negotiation", "pursuit-joint", "wumpus", "open-field-q", "fleet"]
)
def test_the_player_steps_and_plays(evoteam, visit, experiment):
    evoteam("evolve", experiment, *SMALL, "--set", f"world.steps={30 if experiment == 'fleet' else 51}", "--out", "run")
    page = visit("run")
    picture = "document.querySelector('canvas').toDataURL()"
    start = page.evaluate(picture)
    expect(page.locator("#step")).to_have_text("step 0")
    page.click("#forth")
    expect(page.locator("#step")).not_to_have_text("step 0")
    page.click("#back")
    assert page.evaluate(picture) == start
    page.click("#play")
    expect(page.locator("#step")).not_to_have_text("step 0")
    page.select_option("#episode", index=page.locator("#episode option").count() - 1)
    page.locator("#scrub").press("End")
    assert page.evaluate(picture) != start


def test_the_branch_that_was_taken_lights_up_and_names_stay_text(evoteam, visit, tmp_path):
    (tmp_path / "<i>.txt").write_text(f"; {HOSTILE}\n0..a\n")
    (tmp_path / "a.team").write_text("all: (if>= Goal [3,0] Goal (*2 Goal))")
    (tmp_path / "<b>.toml").write_text(
        "world.maps = '<i>.txt'\nvalidation.episodes = 0\n[search]\nteam = 'a.team'\npopulation = 1\ngenerations = 1"
    )
    evoteam("evolve", "<b>.toml", "--out", "run")
    page = visit("run")
    expect(page.locator("h1")).to_have_text("<b>")
    expect(page.locator("#notes")).to_contain_text(HOSTILE)
    assert page.locator("h1 *, #notes *, details pre *").count() == 0
    test = "if length(Goal) >= length([3, 0]) else"
    for lit in (["all =", "Goal", test], ["all =", test, "2*Goal"]):
        page.click("#forth")
        expect(page.locator(".lit")).to_have_text(lit)


def test_a_point_of_the_front_shows_its_design(evoteam, visit):
    front = evoteam("evolve", "wumpus", "--set", "goal=time, messages", *SMALL, "--out", "run", "--json")["front"]
    page = visit("run")
    page.locator("#front [data-series='0'] circle").last.dispatch_event("click")
    expect(page.locator("#front .point:visible pre")).to_have_text(front[-1]["design"])


def test_a_comparisons_charts_can_be_saved(evoteam, visit):
    evoteam("compare", "tiles", "--vary", "search.elites=0,2", "--seeds", 3, *SMALL, "--out", "all")
    page = visit("all")
    with page.expect_download() as download:
        page.locator(".save").first.click()
    chart = ElementTree.parse(download.value.path())
    assert len(chart.findall(".//{*}circle")) == 2 * (3 + 1)
