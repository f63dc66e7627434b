"""Behind nginx with the example's configuration, over TLS."""

import ssl
import subprocess
from pathlib import Path

import httpx
import pytest
import trustme

from tests.operations.test_watching import ApiAlone
from tests.support.api import PASSWORD
from tests.support.servers import free_port, program
from tests.support.waiting import eventually

EXAMPLE = Path(__file__).parents[2] / "examples/nginx.conf"


@pytest.fixture
def proxied(tmp_path):
    """The server, and a client that trusts only the proxy's certificate."""
    port, authority, trust = free_port(), trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.configure_trust(trust)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "both.pem")
    with ApiAlone(tmp_path, public_url=f"https://127.0.0.1:{port}") as server:
        site = EXAMPLE.read_text().replace("443", f"127.0.0.1:{port}").replace(":8000;", f":{server.port};")
        site = site.replace("/etc/ssl/tilewise.pem", "both.pem").replace("/etc/ssl/tilewise.key", "both.pem")
        folders = "".join(
            f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid pid; events {{}} http {{access_log off; {folders} {site} }}"
        )
        command = [program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
        with subprocess.Popen(command) as nginx:
            try:
                eventually((tmp_path / "pid").exists)
                with httpx.Client(base_url=f"https://127.0.0.1:{port}", verify=trust) as client:
                    yield server, client
            finally:
                nginx.kill()


def test_a_browser_sets_up_and_uploads_through_the_proxy_and_another_site_cannot(proxied):
    server, browser = proxied
    address, _, secret = server.setup_link().partition("/setup#")
    browser.headers["Origin"] = address
    assert address == browser.base_url

    signed_in = browser.post("/api/v1/setup", json={"token": secret, "name": "admin", "password": PASSWORD})
    assert "secure" in signed_in.headers["set-cookie"].lower().split("; ")
    assert browser.post("/api/v1/projects", json={"name": "Towns", "kind": "change"}).status_code == 201
    assert browser.post("/api/v1/projects/1/uploads?name=a", content=bytes(20 * 2**20)).status_code == 201
    assert "<title>" in browser.get("/projects/1/label", headers={"Accept": "text/html"}).text
    assert "location" not in browser.get("/api/v1/projects/").headers
    assert browser.delete("/api/v1/projects/1", headers={"Origin": "https://example.org"}).status_code == 403
