"""The report as a reader meets it: on a desk and on a phone, in light and dark, and on paper."""

import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from browser import CHROMIUM, opened
from labelled import make_dataset

from surfdom.evaluation.scores import Submission, score
from surfdom.evaluation.truth import Truth
from surfdom.report import figures
from surfdom.report.page import write_report

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("reading")]
CLASSES = {
    "SH2": "PF00017",
    "PDZ": "PF00595",
    "PHD": "PF00628",
    "a_b & c": "x",
    "Bromodomain": "PF00439",
    "=1+1": "y",
}
SIGNALS = {
    "fit": 9,
    "fit-profile": 9,
    "=my_method": 1.5,
    "3dzd": 1,
    "3dzd-net": 0.5,
    "volume": 0,
    "tmalign": 9,
}
A4_WIDTH = round((210 - 24) / 25.4 * 96)
PICTURE = "document.getElementById('view-hit').toDataURL()"
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll('svg text')]
  .filter((t) => t.closest('figure').checkVisibility())
  .map((t) => parseFloat(getComputedStyle(t).fontSize)
    * Math.hypot(t.getScreenCTM().a, t.getScreenCTM().b)))"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder, labels = tmp_path_factory.mktemp("report"), np.repeat(list(CLASSES), 4).tolist()
    dataset = make_dataset(folder / "set", list(CLASSES) * 2, labels, own={0: 0}, with_meshes=True)
    dataset.manifest["classes"] = {name: [accession] for name, accession in CLASSES.items()}
    is_relevant, rng = np.tile(np.repeat(np.eye(6), 4, axis=1), (2, 1)), np.random.default_rng(0)
    kinds = {"=my_method": "matrix", "tmalign": "reference", "volume": "control"}
    submissions = [
        Submission(name, track, kinds.get(name, "method"), rng.normal(size=(12, 24)) - signal * is_relevant)
        for name, signal in SIGNALS.items()
        for track in ("shape", "electro")[: 1 + name.startswith(("fit", "3dzd"))]
    ]
    excluded = pd.DataFrame([["9xyz", "A", "clean", "a CA trace"]], columns=dataset.excluded.columns)
    costs = pd.DataFrame(
        {"stage": ["surface", "report"], "jobs": [30, 1], "cpu_s": [1200.5, 7.0], "memory_mb": [300, 500]}
    )
    scores, training = score(Truth.of(dataset), submissions), replace(dataset, excluded=excluded)
    write_report(folder / "report.html", dataset, scores, submissions, None, lambda: costs, training=training)
    (folder / "other.html").write_text("<link rel=icon href='data:,'>elsewhere")
    return folder / "report.html"


@pytest.fixture(params=[(1160, "light"), (1160, "dark"), (390, "light"), (390, "dark")], ids=str)
def page(request, report, require):
    require(CHROMIUM, "Chromium")
    with opened(report, request.param[0], color_scheme=request.param[1]) as opened_page:
        yield opened_page


def saved(page, block, button):
    with page.expect_download() as download:
        block.locator(f"[data-save={button}]").click()
    return download.value.path().read_text()


def brightness(page, selector, style):
    colour = page.locator(selector).first.evaluate(f"(element) => getComputedStyle(element).{style}")
    return np.mean([float(part) for part in re.findall(r"[\d.]+", colour)[:3]])


def test_the_first_screen_and_the_figures(page):
    verdict = page.locator(".verdict:visible > div").first
    assert verdict.bounding_box()["y"] + verdict.bounding_box()["height"] < 700
    for words in (
        "fit comes first, but not surely",
        "first tier is 1.000 (95% interval",
        "ties with the next method, fit-profile",
    ):
        assert words in verdict.inner_text()
    page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate(SMALLEST_TEXT) >= 9
    assert abs(brightness(page, "svg text", "fill") - brightness(page, "body", "backgroundColor")) > 150

    matrix = page.locator("#confusion figure:visible", has_text="Confusion of =my_method")
    texts = matrix.locator("text").all_text_contents()
    assert {"Class of the query", "Class in the first tier"} <= set(texts)
    assert sum(float(text) for text in texts if re.fullmatch(r"1|\.\d\d", text)) == pytest.approx(6, abs=0.15)

    # Three methods are perfect, so their curves coincide.
    markers = page.locator("#curves figure:visible").first.evaluate(
        "(figure) => [...figure.querySelectorAll('.curve [clip-path] use')]"
        ".map((m) => m.getAttribute('x') + ' ' + m.getAttribute('y'))"
    )
    assert len(set(markers)) == len(markers) >= 3 * 8
    page.select_option("[name=highlight]", label="3dzd")
    opacities = page.locator("#curves figure:visible .curve").evaluate_all(
        "(all) => all.map((c) => getComputedStyle(c).opacity)"
    )
    assert opacities.count("1") * 8 == len(opacities)


def test_switching_keeps_the_place_and_figures_say_what_they_show(page):
    for section in ("#confusion", "#classes", "#dataset"):
        for choice, words in (
            ("strict", "strict protocol"),
            ("electro", "potential track"),
            ("paper", "paper protocol"),
            ("shape", "shape track"),
        ):
            block = page.locator(f"{section} .block:visible").first
            block.evaluate("(block) => scrollBy(0, block.getBoundingClientRect().top - 90)")
            before = block.bounding_box()["y"]
            page.locator(f"#choose-{choice}").evaluate("(input) => input.click()")
            assert block.bounding_box()["y"] == pytest.approx(before, abs=2)
            shown = page.locator(
                ":is(#scores, #curves, #confusion, #classes) .block:visible"
            ).all_text_contents()
            assert all(words in text.lower() for text in shown)


def test_the_3d_view_names_its_entries_and_survives_back(page, report):
    first = page.evaluate(PICTURE)
    page.select_option("#query", index=3)
    page.select_option("#hit", index=1)
    chosen, captions = page.evaluate(PICTURE), page.locator("figcaption").all_inner_texts()
    assert chosen != first
    assert re.search(r"q8 A \(PDZ\)", captions[0])
    assert re.search(r"i\d A \(PDZ\)", captions[1])
    for leave in (
        lambda: page.click("nav a[href='#dataset']"),
        lambda: page.goto(report.with_name("other.html").as_uri()),
    ):
        leave()
        page.go_back()
        assert (page.evaluate(PICTURE), page.locator("figcaption").all_inner_texts()) == (chosen, captions)
        assert page.input_value("#query") in captions[0]
    for act in (
        lambda: page.press("#view-query", "ArrowLeft"),
        lambda: page.press("#view-query", "+"),
        lambda: page.click("[aria-label='Zoom out']"),
        lambda: (page.click("#view-query"), page.mouse.wheel(0, -100)),
        lambda: page.locator("#view-query").drag_to(
            page.locator("#view-query"), target_position={"x": 9, "y": 9}
        ),
    ):
        before = page.evaluate(PICTURE)
        act()
        page.wait_for_function(f"(before) => {PICTURE} !== before", arg=before)
    page.press("#view-query", "0")
    page.wait_for_function(f"(chosen) => {PICTURE} === chosen", arg=chosen)


def test_tables_and_figures_can_be_taken_away(page):
    board = page.locator("#scores .block:visible", has=page.locator("table"))
    text = saved(page, board, "tsv")
    table = pd.read_csv(io.StringIO(text), sep="\t").set_index("Method")
    assert table.loc["fit", ["First tier", "First tier high", "Like the best"]].tolist() == [1, 1, "yes"]
    assert table.loc["'=my_method", "Method note"] == "yours"
    page.evaluate(
        "addEventListener('copy', (event) => (window.copied = event.clipboardData.getData('text/plain')))"
    )
    board.locator("[data-save=copy]").click()
    assert page.evaluate("window.copied") == text
    latex = saved(page, page.locator("#classes .block:visible"), "tex")
    assert r"a\_b \& c & 4 & 1.000" in latex
    assert {len(re.findall(r"(?<!\\)&", line)) for line in latex.splitlines() if line.endswith(r"\\")} == {9}
    svg = ElementTree.fromstring(saved(page, page.locator("#curves figure:visible").first, "svg"))
    assert {"Recall", "Shape track, paper protocol", "=my_method"} <= set(svg.itertext())


def test_the_paper_the_measures_and_the_costs(page):
    rows = pd.read_csv(io.StringIO(saved(page, page.locator("#paper .block:visible").first, "tsv")), sep="\t")
    theirs = dict(zip(rows["Method, here"], rows["Method, paper"].fillna(""), strict=True))
    assert [theirs[name] for name in ("3dzd-net", "3dzd", "'=my_method")] == ["3DZD", "", ""]
    headings = page.locator("#scores table:visible th").all_inner_texts()[1:]
    assert set(headings) <= set(page.locator("dt").all_inner_texts())
    assert page.locator("#costs tr").last.inner_text().split() == ["Total", "31", "1,207.5", "500"]
    assert re.search(r"The training set.*9xyz\s+A\s+clean\s+a CA trace", page.inner_text("#build"), re.DOTALL)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_on_a4_nothing_is_cut_off(report, scheme, require):
    require(CHROMIUM, "Chromium")
    with opened(report, A4_WIDTH, color_scheme=scheme) as page:
        page.emulate_media(media="print")
        page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
        edges = page.locator("table:visible, svg:visible").evaluate_all(
            "(all) => all.map((e) => e.getBoundingClientRect().right)"
        )
        assert max(edges) <= A4_WIDTH + 0.5
        assert page.locator("#scores table:visible th:visible").count() == 9
        assert page.evaluate(SMALLEST_TEXT) >= 9
        assert brightness(page, "svg text", "fill") < 100 > brightness(page, "td", "color")
        assert page.pdf(format="A4").startswith(b"%PDF")


def test_a_figures_file_holds_all_its_panels(report):
    svg = ElementTree.parse(report.parent / "figures/precision_recall_electro_strict.svg").getroot()
    assert len(svg) == 1 + len(CLASSES)
    assert list(svg.itertext()).count("Shape and potential track, strict protocol") == len(svg)


def test_small_shares_are_written_too():
    shares = pd.DataFrame(
        {"method": "m", "class": "a", "retrieved": list("abcd"), "share": [0.957, 0.04, 0.003, 0]}
    )
    [figure] = figures.confusion(shares, ["m"], "here", [])
    assert [text.get_text() for text in figure.axes[0].texts] == [".96", ".04", "<.01"]
