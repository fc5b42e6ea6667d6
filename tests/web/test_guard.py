import asyncio

import httpx
import pytest

from eigenfaces import EigenfacesError
from eigenfaces.web import create_app
from tests.web.serving import TOKEN, names, refused, serving


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9000", "127.0.0.1:80", "[::1]:8000"])
def test_names_of_this_machine_are_served(reader, host):
    assert reader.get("/api/people", headers={"Host": host, "Origin": f"http://{host}"}).is_success


@pytest.mark.parametrize(
    "host", ["site.example", "localhost.site.example", "127.0.0.1.example", "a@localhost", ""]
)
def test_other_host_names_are_refused(reader, host):
    for route in ("/", "/api/people"):
        refused(reader.get(route, headers={"Host": host, "Origin": f"http://{host}"}), 403, "localhost")


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://site.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_can_neither_read_nor_change(reader, headers):
    for method in ("GET", "POST", "DELETE", "OPTIONS"):
        reply = reader.request(method, "/api/people?name=Ada", headers=headers)
        refused(reply, 403, "another site")
        assert "access-control-allow-origin" not in reply.headers
    assert "Ada" in names(reader)


def test_a_token_guards_every_route(gallery):
    with serving(gallery, token=TOKEN) as client:
        schema = client.get("/openapi.json").json()
        for route, operations in schema["paths"].items():
            for method, operation in operations.items():
                assert operation["security"]
                refused(client.request(method, route), 401, "Bearer")
        for wrong in (
            b"Bearer ",
            b"Bearer " + TOKEN[:-1].encode(),
            b"Basic " + TOKEN.encode(),
            b"Bearer \xff",
        ):
            refused(client.get("/api/people", headers={b"Authorization": wrong.strip()}), 401, "token")
        right = {"Authorization": f"Bearer {TOKEN}", "Host": "club.example"}
        assert client.get("/api/people", headers=right).is_success
        refused(
            client.get("/api/people", headers=right | {"Origin": "http://site.example"}), 403, "another site"
        )


@pytest.mark.parametrize("token", ["", "short", "sixteen or more, but spaced"])
def test_weak_tokens_are_refused(gallery, token):
    with pytest.raises(EigenfacesError, match="at least 16"):
        create_app(gallery, token=token)


def test_under_another_server_a_remote_peer_still_needs_a_token(gallery):
    async def ask(peer):
        # The app is called directly: the peer's address is only a label.
        transport = httpx.ASGITransport(create_app(gallery), client=(peer, 1))
        async with httpx.AsyncClient(transport=transport) as client:
            return (await client.get("http://localhost/api/people")).status_code

    assert [asyncio.run(ask(peer)) for peer in ("127.0.0.1", "192.0.2.1")] == [200, 403]
