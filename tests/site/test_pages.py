import re

import pytest
from browsing import PAGES, ROOT, SITE, WIDGETS

AXE = ROOT / "book/_ext/node_modules/axe-core/axe.min.js"
OURS = (
    "[data-widget], .cb-chart, .cb-launch, .cb-check, .cb-still, .dataframe, "
    "article section > :is(details, p)"
)


def drawn(page):
    page.wait_for_function(
        """() => [...document.querySelectorAll('.cb-chart')]
                .every((c) => c.querySelector('svg .mark-group'))
            && [...document.querySelectorAll('.math')]
                .every((m) => m.querySelector('mjx-container'))"""
    )
    return page


def serious_findings(page):
    page.add_script_tag(path=AXE)
    found = page.evaluate("(ours) => axe.run(ours, {preload: false})", OURS)["violations"]
    return [
        (v["id"], v["nodes"][0]["html"][:150])
        for v in found
        if v["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("name", PAGES)
def test_a_page_works_over_http_on_a_dark_phone(visit, name):
    page = drawn(visit(name, viewport={"width": 375, "height": 700}, color_scheme="dark"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator("mjx-merror, .cb-mount:not(.cb-live), .output.stderr").count() == 0
    assert not serious_findings(page)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_works_from_a_file(visit, name):
    page = drawn(visit(name, "file"))
    assert page.locator(".cb-mount:not(.cb-live)").count() == 0
    if name in WIDGETS.values():
        assert not serious_findings(page)
    for link in page.locator(".cb-launch a[download]").all():
        assert (SITE / "book" / name).parent.joinpath(link.get_attribute("href")).is_file()


def test_a_chart_follows_the_window(visit):
    page = drawn(visit("bias"))
    for width in (800, 1300, 375):
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_timeout(500)  # the theme's sidebars slide
        page.wait_for_function(
            "(c) => Math.abs(c.querySelector('svg').clientWidth - c.clientWidth) <= 12",
            arg=page.locator(".cb-chart").element_handle(),
        )
        page.wait_for_function(
            "(c) => c.scrollWidth <= c.clientWidth + 1",
            arg=page.locator(".cb-chart").element_handle(),
        )


def test_a_charts_controls_redraw_it(visit):
    chart = drawn(visit("quantum-classical")).locator(".cb-chart").first
    before = chart.locator("svg").inner_html()
    chart.get_by_role("slider").press("End")
    chart.page.wait_for_function(
        "(old) => document.querySelector('.cb-chart svg').innerHTML !== old", arg=before
    )
    assert chart.get_by_role("slider").input_value() == "2000"


@pytest.mark.parametrize("name", [*WIDGETS.values(), "index", "exact-test"])
def test_a_still_stands_in_without_javascript_and_in_print(visit, name):
    still = visit(name, java_script_enabled=False).locator(".cb-still")
    assert still.is_visible() and still.bounding_box()["height"] > 200
    page = visit(name)
    assert not page.locator(".cb-still").is_visible()
    page.emulate_media(media="print")
    assert page.locator(".cb-still").is_visible() and not page.locator("[data-widget]").is_visible()


def test_the_site_fits_github_pages_and_names_no_local_path():
    sizes = [file.stat().st_size for file in SITE.rglob("*") if file.is_file()]
    assert max(sizes) < 50e6 and sum(sizes) < 1e9 and (SITE / ".nojekyll").exists()
    assert not [
        p.name
        for p in SITE.rglob("*.html")
        if re.search(re.escape(f"{ROOT}/"), p.read_text("utf-8"))
    ]
