import csv
import re
import shutil

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from eigenfaces import Gallery
from tests.web.page.using import button, open_view, press, requests_of, upload, uploads
from tests.web.serving import counts, enroll, identify, opened, photo_of, saved, serving

EDGES = "parts => parts.map((part) => part.getBoundingClientRect().toJSON())"


def answers(page):
    return page.locator("#thumbnails li:visible bdi")


def test_many_photos_are_sent_once_and_filtered_by_person(client, visit, cast):
    page = visit(client, "identify")
    sent, pictures = requests_of(page, "PUT"), [cast["Cy"][0], cast["stranger"][0], cast["Cy"][1]]
    page.set_input_files("#identify-files", [*uploads(pictures), upload("cut.jpg", b"")])
    expect(answers(page)).to_have_text(["Cy", "1 unknown", "Cy", "Cannot be read"])
    expect(page.locator("#thumbnails img[src^=data]")).to_have_count(3)
    page.get_by_label("Show").select_option(label="Cy (2)")
    expect(page.locator("#thumbnails small:visible")).to_have_text(["0.pgm", "2.pgm"])

    press(page.locator("#thumbnails a").first)
    press(button(page, "Next photo"))
    expect(page.locator("#photo-name")).to_have_text("2.pgm")
    page.go_back()
    page.get_by_label("Show").select_option(label="Unknown faces (1)")
    press(page.locator("#thumbnails a:visible"))
    page.get_by_label("Name this face").fill("Eve")
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_have_text("Eve")
    open_view(page, "People")
    expect(page.locator("#cards li")).to_have_count(5)
    open_view(page, "Identify")
    expect(answers(page)).to_have_text(["Cy", "Eve", "Cy", "Cannot be read"])
    assert len(sent) == 4

    page.locator("#thumbnails a").last.click()
    expect(page.locator("#identify-status.error")).to_have_text("cut.jpg: the file is empty")


def test_a_folder_brings_only_its_photos(reader, visit, cast, tmp_path):
    for path in ("roll/a.pgm", "roll/unsorted/b.pgm", "roll/@eaDir/a.pgm", "roll/notes.txt"):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        shutil.copy(cast["Cy"][0], tmp_path / path)
    page = visit(reader, "identify")
    page.set_input_files("#identify-folder", tmp_path / "roll")
    expect(page.locator("#thumbnails small")).to_have_text(["a.pgm", "b.pgm"])


def test_photos_without_an_answer_are_tried_again(reader, visit, cast):
    page = visit(reader, "identify")
    page.route("**/api/batches/*/1", lambda route: route.abort())
    page.set_input_files("#identify-files", uploads([cast["Cy"][0], cast["Ben"][0]]))
    expect(answers(page)).to_have_text(["Cy", "No answer"])
    expect(button(page, "Download attendance")).to_be_disabled()
    page.unroute("**/api/batches/*/1")
    sent = requests_of(page, "PUT")
    press(button(page, "Try again"))
    expect(answers(page)).to_have_text(["Cy", "Ben"])
    assert len(sent) == 1


def test_photos_are_answered_when_the_network_returns(reader, visit, cast):
    page = visit(reader, "identify")
    expect(page.locator("#summary")).to_contain_text("4 people")
    page.route("**/api/**", lambda route: route.abort())
    page.set_input_files("#identify-files", uploads([cast["Cy"][0], cast["Ben"][0]]))
    expect(answers(page)).to_have_text(["No answer"] * 2)
    expect(page.locator("#connection")).to_contain_text("does not answer")
    page.unroute("**/api/**")
    expect(answers(page)).to_have_text(["Cy", "Ben"])


def test_a_batch_that_has_expired_is_sent_again(client, gallery, visit, cast):
    page = visit(client, "identify")
    sent = requests_of(page, "PUT")
    page.set_input_files("#identify-files", uploads([cast["Cy"][0], cast["Ben"][0]]))
    expect(answers(page)).to_have_text(["Cy", "Ben"])
    client.delete(sent[0].rpartition("/")[0]).raise_for_status()
    gallery.rename("Cy", "Cyrus")
    expect(answers(page)).to_have_text(["Cyrus", "Ben"])


def test_attendance_is_a_download(reader, visit, cast):
    page = visit(reader, "identify")
    page.set_input_files("#identify-files", uploads([cast["Cy"][0], cast["Ben"][0]]))
    with page.expect_download() as download:
        press(button(page, "Download attendance"))
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    present = {row["name"]: row["file"] for row in rows if row["status"] == "present"}
    assert present == {"Ben": "1.pgm", "Cy": "0.pgm"}


def test_naming_a_face_can_be_undone_and_leaves_no_name_behind(client, visit, cast):
    page = visit(client, "identify")
    photo = photo_of(cast["Ada"][0], cast["stranger"][0])
    page.set_input_files("#identify-files", upload("two.png", saved(photo)))
    page.locator(".box[data-outcome=unknown]").click()
    page.keyboard.type("Mallory")
    button(page, "Ada").click()
    expect(page.locator("#face-name")).to_have_value("")
    page.locator(".box[data-outcome=unknown]").click()
    page.keyboard.type("Eve\n")
    assert button(page, "Eve").bounding_box()["x"] > button(page, "Ada").bounding_box()["x"]
    expect(button(page, "Undo")).to_be_visible()
    page.keyboard.press("Control+z")
    expect(page.locator("#verdict")).to_have_text("Unknown")
    assert "Eve" not in counts(client)


def test_not_this_person(client, visit, cast):
    page = visit(client, "identify")
    page.set_input_files("#identify-files", cast["Cy"][4])
    expect(page.locator("#verdict")).to_have_text("Cy")
    press(button(page, "Not this person"))
    expect(page.locator("#verdict")).to_have_text("Stranger 1")
    assert identify(client, cast["Cy"][4]).json()[0]["name"] == "Stranger 1"
    press(button(page, "Undo"))
    expect(page.locator("#verdict")).to_have_text("Cy")
    assert counts(client) == {"Ada": 4, "Ben": 4, "Cy": 4, "Dee": 4}


def test_correcting_a_face_that_a_slip_enrolled_moves_its_picture(client, visit, cast):
    enroll(client, "Eve", cast["stranger"][0])
    page = visit(client, "identify")
    page.set_input_files("#identify-files", cast["stranger"][0])
    page.get_by_label("Somebody else?").fill("Fay")
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_have_text("Fay")
    assert counts(client).keys() == {"Ada", "Ben", "Cy", "Dee", "Fay"}
    button(page, "Undo").click()
    expect(page.locator("#verdict")).to_have_text("Eve")


def test_only_a_close_face_is_offered_a_name(gallery, visit, cast):
    (near,), (far,) = gallery.identify(cast["Cy"][4]), gallery.identify(cast["stranger"][0])
    assert far.score < near.score / 2
    with Gallery(gallery.path, threshold=1.01 * near.score) as strict, serving(strict) as client:
        page = visit(client, "identify")
        page.set_input_files("#identify-files", uploads([cast["stranger"][0], cast["Cy"][4]]))
        page.locator("#thumbnails a").first.click()
        expect(page.locator("#reason")).to_contain_text("not like anybody enrolled")
        expect(page.locator("#guesses button")).to_have_count(0)
        button(page, "Next photo").click()
        expect(page.locator("#reason")).to_contain_text("more pictures of Cy would help")
        button(page, "This is Cy").click()
        expect(page.locator("#toast")).to_contain_text("Enrolled as Cy")
        assert counts(client)["Cy"] == 5


def test_in_a_crowd_labels_cover_no_face_and_clicks_find_theirs(tmp_path, visit, people):
    crowd, cast = Image.new("L", (1500, 900), 70), list(people.items())[:24]
    for place, (_, paths) in enumerate(cast):
        crowd.paste(Image.open(paths[0]), (300 + 110 * (place % 8), 250 + 120 * (place // 8)))
    with Gallery(tmp_path / "g", photos=True, method="local") as gallery, serving(gallery) as client:
        for place, match in enumerate(gallery.identify(crowd)[:12]):
            gallery.enroll(f"Somebody Number {place}", crowd, box=match.box)
        page = visit(client, "identify")
        page.set_input_files("#identify-files", upload("crowd.png", saved(crowd)))
        boxes, labels = page.locator("#photo .box"), page.locator(".box:not([data-side=nowhere]) span")
        expect(page.locator(".box[data-outcome=known]").nth(8)).to_be_visible()
        faces, shown = boxes.evaluate_all(EDGES), labels.evaluate_all(EDGES)
        assert len(faces) > 15 and shown
        assert not any(overlap(label, face) for label in shown for face in faces)

        for place, face in enumerate(faces):
            page.mouse.click(face["x"] + face["width"] / 2, face["y"] + 0.2 * face["height"])
            expect(boxes.nth(place)).to_have_attribute("aria-pressed", "true")
        order = sorted(range(len(faces)), key=lambda place: faces[place]["x"])
        press(boxes.last, "ArrowRight")
        expect(boxes.nth(order[(order.index(len(faces) - 1) + 1) % len(faces)])).to_be_focused()

        for _ in range(2):
            press(button(page, "Zoom in"))
        assert boxes.evaluate_all(EDGES)[0]["width"] > 3.5 * faces[0]["width"]
        picked, (window,) = (
            page.locator(".box[aria-pressed=true]"),
            page.locator("#viewport").evaluate_all(EDGES),
        )
        assert overlap(picked.evaluate_all(EDGES)[0], window)


def overlap(a, b):
    return (
        a["left"] < b["right"]
        and b["left"] < a["right"]
        and a["top"] < b["bottom"]
        and b["top"] < a["bottom"]
    )


def test_a_right_match_by_distance_is_drawn_as_one(client, gallery, visit, cast):
    gallery.refit(method="eigenfaces")
    page = visit(client, "identify")
    shifted = np.roll(Image.open(cast["Cy"][0]), 1, axis=1)
    page.set_input_files("#identify-files", upload("shifted.png", saved(shifted)))
    expect(page.locator("#verdict")).to_have_text("Cy")
    expect(page.locator("#why")).to_contain_text(re.compile("minus .*distance"))
    red, _, blue = np.asarray(opened(page.locator(".evidence img").last.get_attribute("src")), int).T[:3]
    assert (blue > red).mean() > 0.5
