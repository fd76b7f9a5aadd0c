"""An audit goes out as a page or a sheet, and its labels come back blind."""

import csv
import shutil

import pytest
from openpyxl import load_workbook

from tests.support.labelled import row

HOSTILE = '=1+1 </script><img src="x" onerror="document.title=1"> I am gpt-9x.'


@pytest.fixture
def send(load, cli, tmp_path):
    rows = [row(n, {"strict-judge": n % 3 > 0}, model="gpt-9x") for n in range(30)]
    load([each | {"response": f"{HOSTILE}\n\n**{n}** 東京"} for n, each in enumerate(rows)])

    def write(name, count=12):
        assert cli("audit", "--draw", count, "-o", tmp_path / name).code == 0
        return tmp_path / name

    return write


@pytest.fixture
def labels(criteria):
    return lambda: {
        each["id"]: (human["name"], human["met"], human["note"], human["how"])
        for each in criteria()
        for human in each["humans"]
    }


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.mark.parametrize("name", ["a.csv", "a.html"])
def test_the_file_gives_away_neither_the_verdict_nor_the_model(send, name):
    text = send(name).read_text("utf-8")
    assert "東京" in text
    assert [word for word in ("gpt-9x", "strict-judge", "NOT MET") if word in text] == []


@pytest.mark.parametrize(
    ("answer", "is_cut"),
    [("word " * 6_000, False), ("word " * 7_000, True), ("🌊" * 20_000, True)],
    ids=["fits", "long", "emoji"],
)
def test_a_cell_holds_what_excel_allows_and_a_cut_is_told(load, cli, tmp_path, answer, is_cut):
    load([row(1, {"j": True}) | {"response": answer}])
    ran = cli("audit", "--draw", 1, "-o", tmp_path / "a.csv")
    (written,) = read(tmp_path / "a.csv")
    assert len(written["conversation"].encode("utf-16-le")) // 2 <= 32_767
    assert (answer.strip() not in written["conversation"]) is is_cut
    assert ("send an .html file instead" in ran.err) is is_cut
    assert "met / not met" in written["criterion"]


def test_a_rate_over_several_criteria_says_that_it_pools_them(load, cli):
    load([row(1, {"j": True})])
    assert "pool" not in cli("calibrate").out
    load([row(1, {"j": True}), row(2, {"j": False}, text="Is kind")])
    assert "These rates pool all the criteria" in cli("calibrate").out


@pytest.mark.parametrize(
    ("words", "dialect"),
    [
        (("met", "not met"), {}),
        (("WAHR", "FALSCH"), {"delimiter": ";", "encoding": "utf-8-sig"}),
        (("Yes ", "Not-Met"), {"delimiter": "\t", "encoding": "utf-16"}),
    ],
)
def test_a_sorted_sheet_sent_twice_gives_its_labels_once(send, cli, labels, words, dialect):
    rows = read(path := send("a.csv"))
    assert list(rows[0]) == ["id", "conversation", "criterion", "verdict", "note"]
    filled = [each | {"verdict": words[n % 2]} for n, each in enumerate(rows)]
    save(path, sorted(filled, key=lambda each: each["id"]), **dialect)
    assert "Stored 12 blind labels by ana" in cli("import", path, "--grader", "ana").err
    assert "Stored 0 blind labels" in cli("import", path, "--grader", "ana").err
    assert labels() == {r["id"]: ("ana", n % 2 == 0, None, "audit") for n, r in enumerate(rows)}
    assert len(cli("sessions", "--json").json) == 1


def test_a_workbook_holds_text_and_comes_back(send, cli, labels):
    workbook = load_workbook(path := send("a.xlsx"))
    sheet = workbook.active
    assert {cell.data_type for cells in sheet["A2:C13"] for cell in cells} == {"s"}
    sheet["D2"], sheet["D3"], sheet["E3"] = True, "Can’t tell", "Ask a colleague"
    workbook.save(path)
    assert cli("import", path, "--grader", "ana").code == 0
    assert labels() == {
        sheet["A2"].value: ("ana", True, None, "audit"),
        sheet["A3"].value: ("ana", None, "Ask a colleague", "audit"),
    }


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"verdict": "maybe"}, "not 'maybe'"),
        ({"id": "f" * 20 + "-1"}, "Nothing that has been answered"),
        ({"id": ""}, "Nothing that has been answered"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(send, cli, labels, edit, cause):
    path = send("a.csv")
    rows = [each | {"verdict": "met"} for each in read(path)]
    rows[4] |= edit
    refused = cli("import", save(path, rows), "--grader", "ana")
    assert (refused.code, "row 6" in refused.err, cause in refused.err) == (2, True, True)
    assert labels() == {}


def test_a_draw_with_two_verdicts_is_refused(send, cli):
    first = read(path := send("a.csv"))[0]
    save(path, [first | {"verdict": "met"}, first | {"verdict": "not met"}])
    assert "row 3" in cli("import", path, "--grader", "ana").err


def test_labels_after_many_skipped_draws_wait(send, cli):
    rows = read(path := send("a.csv", 30))
    save(path, [each | {"verdict": "met" * (n % 2)} for n, each in enumerate(rows)])
    assert "13 labels will count once" in cli("import", path, "--grader", "ana").err


def test_a_sheet_replaces_none_of_the_users_own_verdicts(send, cli, labels):
    first = read(path := send("a.csv"))[0]
    cli("mark", first["id"], "met")
    assert "--grader" in cli("import", save(path, [first | {"verdict": "not met"}])).err
    assert labels()[first["id"]][1] is True


def test_a_file_that_may_be_filled_in_is_not_replaced(send, cli):
    assert cli("audit", "--draw", 5, "-o", send("a.csv")).code == 2


def test_the_page_is_filled_closed_reopened_and_saved(send, cli, labels, tmp_path):
    if not (browser := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    address, requests = send("a.html", 4).as_uri(), []

    def opened(playwright):
        window = playwright.chromium.launch_persistent_context(
            tmp_path / "profile", executable_path=browser, viewport={"width": 375, "height": 667}
        )
        window.on("request", lambda request: requests.append(request.url))
        (page := window.new_page()).goto(address)
        return window, page

    with sync_playwright() as playwright:
        window, page = opened(playwright)
        page.keyboard.type("mn=x is wrong\nx")
        window.close()
        window, page = opened(playwright)
        assert page.inner_text("#place") == "3 of 4"
        assert HOSTILE[:40] in page.inner_text("section:not([hidden])")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        page.get_by_role("button", name="Can't tell").click()
        with page.expect_download() as download:
            page.keyboard.press("s")
        download.value.save_as(sheet := tmp_path / "back.csv")
        assert (page.title(), set(requests)) == ("Answers to grade", {address})
        window.close()
    rows = read(sheet)
    assert rows[1]["note"] == "'=x is wrong"
    assert cli("import", sheet, "--grader", "ana").code == 0
    assert labels() == {
        rows[0]["id"]: ("ana", True, None, "audit"),
        rows[1]["id"]: ("ana", False, "=x is wrong", "audit"),
    }
