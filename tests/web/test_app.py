import re
from pathlib import Path

from eigenfaces import web
from eigenfaces.recognition.match import Match

MANUAL = Path(__file__).parents[2] / "docs" / "web.md"


def test_the_schema_and_the_manual_describe_every_route(reader):
    schema = reader.get("/openapi.json").json()
    for route, operations in schema["paths"].items():
        for method, operation in operations.items():
            assert operation["description"] and {"4XX", "503"} <= operation["responses"].keys()
            assert f"`{method.upper()} {route}`" in MANUAL.read_text(encoding="utf-8")
    assert schema["components"]["schemas"]["Match"]["required"] == list(Match(None, None, "error").to_json())


def test_nothing_comes_from_another_host(reader):
    assert reader.get("/docs").status_code == reader.get("/redoc").status_code == 404
    assert reader.get("/").headers["content-security-policy"].startswith("default-src 'none'")
    for file in Path(web.__file__).with_name("static").iterdir():
        text = reader.get(f"/static/{file.name}").raise_for_status().text
        assert not re.search(r"https?://(?!www\.w3\.org/2000/svg)", text)


def test_only_the_static_folder_is_served(reader):
    assert reader.get("/static/%2e%2e/app.py").status_code == 404
