import shutil

from playwright.sync_api import expect

from tests.web.page.using import button, drop, mentions, open_view, press, upload, uploads
from tests.web.serving import counts, names

MARKUP = "<img src=x onerror=alert(1)> & 李/.."


def listed(page):
    return page.locator("#tray input").evaluate_all("inputs => inputs.map(({ value }) => value)")


def lay_out(folder, pictures):
    for path, picture in pictures.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(picture, folder / path)


def test_from_an_empty_gallery_to_a_named_face(empty, visit, cast):
    page = visit(empty, "people")
    expect(page.get_by_text("Nobody is enrolled yet. Enrol someone to begin.")).to_be_visible()
    page.get_by_role("link", name="Enrol someone").click()
    clutter = [upload("cut.jpg", b""), upload("README", b"text")]
    page.set_input_files("#enrol-files", [*uploads(cast["Cy"][:4]), *clutter])
    expect(page.get_by_label("Name", exact=True)).to_be_focused()
    page.keyboard.type(f"{MARKUP}\n")
    expect(page.locator("#outcome-title")).to_have_text(f"Enrolled 4 pictures of {MARKUP}.")
    expect(page.locator("#enrol-problems li")).to_have_text(
        ["cut.jpg: the file is empty", "README: not a picture"]
    )

    open_view(page, "People")
    drop(page, cast["Cy"][0])
    expect(page.locator("#photo .box")).to_have_text(MARKUP)
    expect(page.locator("#face")).to_contain_text("reaches the threshold")
    expect(page.locator(".evidence figcaption")).to_contain_text(["What was compared", "Regions"])


def test_a_folder_of_people_is_shown_first_reported_in_full_and_undone(empty, visit, faces_folder, cast):
    everybody = sorted(folder.name for folder in faces_folder.iterdir())
    lay_out(
        faces_folder,
        {"group.pgm": cast["Ada"][5], f"{everybody[0]}/9.pgm": faces_folder / everybody[0] / "1.pgm"},
    )
    (faces_folder / "Nobody").mkdir()
    (faces_folder / "Nobody" / "03.jpg").touch()
    (faces_folder / "notes.txt").touch()
    page = visit(empty, "enrol")
    page.get_by_label("Name", exact=True).fill("Left Over")
    with page.expect_file_chooser() as chooser:
        press(page.locator("#enrol-folder"))
    chooser.value.set_files(faces_folder)
    expect(page.locator("#tray-title")).to_have_text("27 files of 7 people")
    assert (sorted(listed(page)), names(empty)) == (["", "Nobody", *everybody], [])

    press(button(page, "Enrol"))
    expect(page.locator("#outcome-title")).to_have_text(
        "Enrolled 24 pictures of 6 people. 1 was already there. No picture could be used for Nobody."
    )
    assert names(empty) == everybody
    open_view(page, "People")
    open_view(page, "Enrol")
    expect(page.locator("#enrol-problems li")).to_contain_text(
        ["faces/Nobody/03.jpg: the file is empty", "faces/group.pgm: lies beside", "faces/notes.txt"]
    )
    press(button(page, "Undo"))
    expect(page.locator("#enrol-status")).to_have_text("The enrolment was undone.")
    assert names(empty) == []


def test_undo_keeps_the_pictures_from_before(client, visit, cast, tmp_path):
    lay_out(tmp_path, {f"Cy/{number}.pgm": cast["Cy"][number] for number in (0, 4, 5)})
    page = visit(client, "enrol")
    drop(page, tmp_path / "Cy")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Cy")
    button(page, "Enrol").click()
    expect(page.locator("#outcome-title")).to_have_text("Enrolled 2 pictures of Cy. 1 was already there.")
    newest = client.get("/api/pictures?name=Cy").json()[-1]["id"]
    client.delete("/api/pictures", params={"name": "Cy", "id": newest}).raise_for_status()
    button(page, "Undo").click()
    expect(page.locator("#outcome")).to_be_hidden()
    assert counts(client)["Cy"] == 4


def test_nested_folders_are_not_guessed_at(empty, visit, cast, tmp_path):
    places = {"Ada": "Juniors", "Ben": "Juniors", "Cy": "Seniors"}
    lay_out(tmp_path, {f"club/{group}/{name}/1.pgm": cast[name][0] for name, group in places.items()})
    page = visit(empty, "enrol")
    drop(page, tmp_path / "club")
    expect(page.locator("#tray")).to_contain_text("may be one person or a group")
    assert listed(page) == ["", ""]
    page.get_by_label("Who is who").select_option("folder")
    expect(page.locator("#tray-title")).to_have_text("3 files of 3 people")
    page.locator("#tray input").last.fill("Cyrus")
    button(page, "Enrol").click()
    expect(page.locator("#outcome-title")).to_contain_text("3 pictures")
    assert names(empty) == ["Ada", "Ben", "Cyrus"]


def test_a_name_that_differs_by_case_is_pointed_out(client, visit, cast):
    page = visit(client, "enrol")
    page.set_input_files("#enrol-files", cast["Cy"][4])
    page.get_by_label("Name", exact=True).fill("cy")
    press(button(page, "Use “Cy”"))
    page.keyboard.press("Enter")
    expect(page.locator("#outcome-title")).to_have_text("Enrolled 1 picture of Cy.")


def test_a_forgotten_name_leaves_the_report(client, gallery, visit, cast):
    page = visit(client, "enrol")
    page.set_input_files("#enrol-files", uploads([cast["stranger"][0], cast["Dee"][0]]))
    page.get_by_label("Name", exact=True).fill("Mallory")
    button(page, "Enrol").click()
    expect(page.locator("#enrol-problems")).to_contain_text("already enrolled as Dee")
    for name in ("Dee", "Mallory"):
        gallery.forget(name)
        expect(page.locator("#outcome")).not_to_contain_text(name)
        assert not mentions(page, name)


def test_busy_states_and_failures(reader, visit, cast):
    page, held = visit(reader, "enrol"), []
    page.context.clear_permissions()
    button(page, "Use the camera").click()
    expect(page.locator("#enrol-status.error")).to_contain_text("camera")

    page.set_input_files("#enrol-files", cast["stranger"][:2])
    page.route(
        "**/api/**", lambda route: held.append(route) if route.request.method == "POST" else route.abort()
    )
    page.get_by_label("Name", exact=True).fill("Eve")
    page.keyboard.press("Enter")
    expect(page.locator("#enrol-status.busy")).to_contain_text("0 of 2")
    expect(button(page, "Enrol")).to_be_disabled()
    expect(page.locator("#connection")).to_contain_text("does not answer")
    held[0].abort()
    expect(page.locator("#enrol-status.error")).to_contain_text("does not answer")
    expect(page.locator("#tray img")).to_have_count(2)
    expect(page.get_by_label("Name", exact=True)).to_have_value("Eve")
    page.unroute("**/api/**")
    expect(page.locator("#connection")).to_be_empty()
