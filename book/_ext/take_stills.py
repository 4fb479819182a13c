"""Photograph every widget of the built site, for print and for readers without JavaScript."""

import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

STILLS = Path(__file__).with_name("stills")
SITE = Path(__file__).resolve().parents[2] / "_build/html/book"
LIVE_ONLY = ".cb-engine, .bd-header-article, #pst-back-to-top { display: none !important; }"


def main() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 1200}, device_scale_factor=1.5)
        for path in sorted(SITE.glob("*.html")):
            page.goto(path.as_uri())
            page.add_style_tag(content=LIVE_ONLY)
            for number, widget in enumerate(page.locator("[data-widget]").all(), 1):
                Image.open(io.BytesIO(widget.screenshot())).save(
                    STILLS / f"{path.stem}-{number}.webp", quality=85
                )


if __name__ == "__main__":
    main()
