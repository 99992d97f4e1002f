"""The queue and `doctor` against a Redis on loopback that speaks only TLS."""

import shutil
import subprocess

import pytest

from archproof.cli import probes
from archproof.model.errors import ArchproofError
from archproof.workers.queue import CeleryQueue
from tests.platform.conftest import require
from tools.stack.services import Service, free_port


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    """Its port, and its certificate, which is for 127.0.0.1 alone and signs itself."""
    require(shutil.which("redis-server"), "redis-server")
    home, port = tmp_path_factory.mktemp("tls"), free_port()
    certificate, key = str(home / "certificate.pem"), str(home / "key.pem")
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    make += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True)
    start = f"redis-server --bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
    files = ["--tls-cert-file", certificate, "--tls-key-file", key, "--save", ""]
    server = Service(home / "redis.log", [*start.split(), *files])
    server.start()
    try:
        server.wait_for_line("Ready to accept")
        yield port, certificate
    finally:
        server.stop(9)


def doctor_on(url, monkeypatch):
    monkeypatch.setattr(probes, "TIMEOUT_SECONDS", 60)
    monkeypatch.setenv("ARCHPROOF_REDIS_URL", url)
    return probes.probe_services()[0].problem


@pytest.mark.parametrize(
    ("host", "trusted_by", "problem"),
    [
        ("127.0.0.1", None, "self.signed"),
        ("localhost", "url", "mismatch"),
        ("localhost", "system", "mismatch"),
        ("127.0.0.1", "url", None),
        ("127.0.0.1", "system", None),
    ],
)
def test_the_certificate_and_its_name_are_verified(tls, monkeypatch, host, trusted_by, problem):
    port, certificate = tls
    url = f"rediss://{host}:{port}/0" + (f"?ssl_ca_certs={certificate}" * (trusted_by == "url"))
    if trusted_by == "system":
        monkeypatch.setenv("SSL_CERT_FILE", certificate)
    queue = CeleryQueue(url)
    if problem:
        with pytest.raises(ArchproofError, match=problem):
            queue.length()
        with pytest.raises(Exception, match=problem), queue.app.connection_for_read() as worker:
            worker.ensure_connection(max_retries=0)
        assert "certificate that is not trusted" in doctor_on(url, monkeypatch)
    else:
        before = queue.length()
        queue.send("job-1")
        assert queue.length() == before + 1
        assert doctor_on(url, monkeypatch) == "answers, but is not used"


@pytest.mark.parametrize(
    "option", ["ssl_cert_reqs=none", "ssl_cert_reqs=REQUIRED", "ssl_check_hostname=false"]
)
def test_the_url_cannot_turn_verifying_off(tls, monkeypatch, option):
    url = f"rediss://127.0.0.1:{tls[0]}/0?{option}"
    with pytest.raises(ArchproofError, match="always verified"):
        CeleryQueue(url)
    assert "always verified" in doctor_on(url, monkeypatch)


def test_the_variables_of_another_celery_program_have_no_effect(tls, monkeypatch):
    def url(database):
        return f"rediss://127.0.0.1:{tls[0]}/{database}?ssl_ca_certs={tls[1]}"

    theirs = CeleryQueue(url(2))
    for name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
        monkeypatch.setenv(f"CELERY_{name}", url(2))
    for name in ("CELERY_CONFIG_MODULE", "CELERY_LOADER", "DJANGO_SETTINGS_MODULE"):
        monkeypatch.setenv(name, "their.settings")
    ours = CeleryQueue(url(1))
    ours.send("job-1")
    assert (ours.length(), theirs.length()) == (1, 0)
    assert (ours.app.conf.broker_read_url, ours.app.conf.result_backend) == (url(1), None)
