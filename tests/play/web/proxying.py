"""A real nginx on 127.0.0.1, set up by the manual's recipe. The benchmark uses it too."""

import contextlib
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
MANUAL = Path(__file__).parents[3] / "docs" / "browser.md"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def nginx(folder, port, server_port, location=None, tls=True):
    """With a certificate of its own making. `location` takes the place of the manual's."""
    recipe = re.search(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1]
    (folder := Path(folder).resolve()).mkdir(exist_ok=True)
    certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    subprocess.run(
        ["openssl", *certificate.split(), "-subj", "/CN=localhost"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    scratch = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid pid;
        events {{ worker_connections 1000; }}
        http {{ access_log off; {scratch}
            server {{ listen 127.0.0.1:{port} {"ssl" if tls else ""};
                ssl_certificate cert.pem; ssl_certificate_key key.pem;
                {(location or recipe).replace(":8052", f":{server_port}")} }} }}""")
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "errors.log"]) as process:
        try:
            while not (folder / "pid").exists():
                assert process.poll() is None, (folder / "errors.log").read_text()
                time.sleep(0.01)
            yield process
        finally:
            process.terminate()
