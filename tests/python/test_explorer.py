"""The page that the installed `wavec --explain` writes, clicked in Chromium."""

import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

WAVEC = Path(sysconfig.get_path("scripts"), "wavec")
SMALL = """define amdgpu_kernel void @small(ptr addrspace(1) %out, float %scale, i32 %n) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %square = mul i32 %n, %n
  %product = fmul float %scale, %scale
  %sum = xor i32 %square, %item
  %address = getelementptr float, ptr addrspace(1) %out, i32 %sum
  store float %product, ptr addrspace(1) %address
  store volatile i32 %sum, ptr addrspace(1) %out
  ret void
}"""
CROWDED = """define amdgpu_kernel void @crowded(ptr addrspace(1) %data) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr <16 x i32>, ptr addrspace(1) %data, i32 %item
  %first = load volatile <16 x i32>, ptr addrspace(1) %address
  %second = load volatile <16 x i32>, ptr addrspace(1) %address
  store volatile <16 x i32> %second, ptr addrspace(1) %address
  store volatile <16 x i32> %first, ptr addrspace(1) %address
  ret void
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def explain(browser, tmp_path):
    page, errors, requests = browser.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    path = tmp_path / "out.html"

    def open_page(ir, *flags, status=0):
        command = [WAVEC, "-mcpu=gfx1100", "--explain", path, "-o", "out.hsaco", *flags]
        assert subprocess.run(command, input=ir, text=True, check=False).returncode == status
        page.goto(path.as_uri())
        return page

    yield open_page
    assert (errors, requests) == ([], [path.as_uri()])  # the page is self-contained


def pane(page, name):
    return page.locator("section").filter(has=page.locator("h2", has_text=name))


def text(page, name, selector):
    return "\n".join(pane(page, name).locator(selector).all_inner_texts())


def test_a_click_marks_definition_and_uses_in_every_pass(explain):
    page = explain(SMALL)
    page.click("#all")
    pane(page, "source").locator("[data-value='%sum']").last.click()
    marked = page.eval_on_selector_all(
        "section", "all => all.map(pane => [pane.querySelector('.definition')?.innerText, pane.querySelector('.use')])"
    )
    assert len(marked) > 20
    assert all("xor" in definition and use for definition, use in marked)
    assert [line.split()[0] for line in text(page, "source", ".use").splitlines()] == ["6", "8"]
    assert "global_store_b32" in text(page, "allocate-registers", ".use")

    pane(page, "allocate-registers").get_by_text("s_mul_i32").click()
    assert "%square = mul" in text(page, "source", ".definition")


def test_colours(explain):
    page = explain(SMALL)
    assert [line.split()[1] for line in text(page, "source", ".uniform").splitlines()] == ["%square", "%product"]
    assert "%sum = " in text(page, "source", ".divergent")
    assert "s_mul_i32" in text(page, "allocate-registers", ".uniform")
    assert "v_mul_f32" in text(page, "allocate-registers", ".repeated")  # gfx1100 has no scalar floats
    assert "v_xor_b32" in text(page, "allocate-registers", ".divergent")
    colour = "line => getComputedStyle(line).color"
    kinds = ("uniform", "divergent", "repeated")
    assert len({page.locator(f"main .{kind}").first.evaluate(colour) for kind in kinds}) == 3


def test_pressure_and_spills(explain):
    page = explain(CROWDED, "-stress-registers")
    bars = pane(page, "select-instructions").locator(".pressure").evaluate_all("bars => bars.map(bar => bar.title)")
    assert max(int(title.split()[0]) for title in bars) >= 32
    assert "vector spills, since" in text(page, "allocate-registers", "h2")
    assert "%first of line 4 gives way" in text(page, "allocate-registers", ".spill")
    assert "%first of line 4 is needed again" in text(page, "allocate-registers", ".spill")


def test_a_failed_compilation_has_a_page(explain):
    page = explain(SMALL.replace("%n, %n", "%n, %missing"), status=1)
    assert "%missing" in page.inner_text("#messages")
    assert "%square = mul" in text(page, "source", ".code")
