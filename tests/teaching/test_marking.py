from contextbook.teaching.marking import MarkSheet


def interrupted():
    raise KeyboardInterrupt


def test_a_fault_costs_only_its_own_marks_and_is_named():
    sheet = MarkSheet()
    sheet.test("1a", 1, "endless", interrupted, 1)
    sheet.test("2b", 2, "broken", lambda: 1 / 0, 1)
    sheet.test("1a", 4, "blank", lambda: ..., 1)
    sheet.test("2b", 8, "near enough", lambda: 0.52, 0.5, tolerance=0.03)
    sheet.test("2b", 16, "too far", lambda: 0.54, 0.5, tolerance=0.03)
    assert repr(sheet).splitlines() == [
        "1a: 0 of 5",
        "    0 of 1  endless: interrupted",
        "    0 of 4  blank: no answer",
        "2b: 8 of 26",
        "    0 of 2  broken: raised ZeroDivisionError: division by zero.",
        "    8 of 8  near enough",
        "    0 of 16  too far: wrong answer",
        "In all: 8 of 31",
    ]
