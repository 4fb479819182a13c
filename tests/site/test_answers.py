"""Exercises answered by typing, on a page with no kernel."""

import json
import re

import pytest
from browsing import PAGES

LESSONS = [name for name in PAGES if "/" not in name and name not in ("index", "reproduction")]


def answer(form, text):
    form.get_by_role("textbox").fill(text)
    form.get_by_role("textbox").press("Enter")
    return form.get_by_role("status").inner_text()


@pytest.mark.parametrize(
    ("page", "names", "replies"),
    [
        (
            "hexagon",
            "third",
            {"0.25": "✓", " 1/4 ": "✓", "0,25": "✓", "25%": "✓", "0.3": "Not right"}
            | {"<b>x</b>": "Type a number", "/4": "Type a number", "1/2/2": "Type a number"},
        ),
        (
            "hexagon",
            "disc_eta",
            {"0.866": "✓", "np.sqrt(3) / 2": "✓", "√3/2": "✓", "0.87": "Close"},
        ),
        ("hexagon", "disc_eta", {"sqrt(3/4)": "✓", "sqrt(3/2)": "Not right"}),
        ("bert", "gap", {"ln 9": "✓", "log(9)": "✓", "9": "Not right"}),
        ("quantum-classical", "weights", {"4374": "✓", "4,374": "✓", "1458": "Not right"}),
        ("game", "three_rocks", {"[1, 1/4, 0.25]": "✓", "1, 0, 0": "Not right", "1": "Give 3"}),
        ("fractions", "sf, sheaf_contextual", {"0.2, no": "✓", "0.2, True": "Not right"}),
        ("rematch", "twin", {'"rrs"': "✓", "RSS": "Not right"}),
    ],
)
def test_an_answer_as_people_type_it(visit, page, names, replies):
    opened = visit(page, "file")
    form = opened.locator(".cb-check form", has=opened.get_by_text(f"{names} =", exact=True))
    for typed, reply in replies.items():
        assert answer(form, typed).startswith(reply), typed


@pytest.mark.parametrize("name", LESSONS)
def test_every_box_accepts_its_answer_and_no_function_has_one(visit, name):
    page = visit(name, "file")
    page.locator(".cb-check form").first.wait_for()
    for check in page.locator(".cb-check:has(form)").all():
        stub = check.evaluate("(c) => c.closest('section').querySelector('pre').textContent")
        assert not re.search(r"^def ", stub, re.MULTILINE)
        expected = json.loads(check.get_attribute("data-key"))["expected"]
        assert answer(check, ", ".join(map(str, expected))) == "✓ Correct."
        assert "✓" not in answer(check, ", ".join(["-7"] * len(expected)))
