import pytest
from playwright.sync_api import expect


def test_the_sliders_mix_a_face(reader, visit):
    page, space = visit(reader, "space"), reader.get("/api/space").json()
    pixel = "canvas => canvas.getContext('2d').getImageData(46, 10, 1, 1).data[0]"
    page.get_by_role("slider").first.fill("2")
    expected = space["mean"][10 * 92 + 46] + 2 * space["eigenfaces"][0][10 * 92 + 46]
    assert page.locator("#mix").evaluate(pixel) == pytest.approx(expected, abs=1)
    page.get_by_label("Start from").select_option("Ben")
    weight = float(page.get_by_role("slider").first.input_value())
    assert weight == pytest.approx(space["people"][1]["weights"][0], abs=0.05)


def test_the_sliders_show_their_values_and_keep_them(client, gallery, visit, cast):
    page = visit(client, "space")
    page.get_by_role("slider").nth(1).fill("-1.5")
    gallery.enroll("Eve", cast["stranger"][0])
    expect(page.locator("#start")).to_contain_text("Eve")
    expect(page.get_by_role("slider").nth(1)).to_have_value("-1.5")
    expect(page.locator("#sliders .value").nth(1)).to_have_text("-1.50 σ")
