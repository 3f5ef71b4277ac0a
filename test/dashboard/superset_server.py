"""A new Apache Superset on loopback, with its default settings and one administrator."""

import contextlib
import os
import secrets
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

from analyst import HOST, SANDBOX

ADMIN = "admin"
ADMIN_PASSWORD = secrets.token_hex(16)
BIN = Path(os.environ["SUPERSET_BIN"])


@contextlib.contextmanager
def running() -> Iterator[str]:
    """Gives its URL.  Its output goes to build/superset.log."""
    # None of the caller's variables, which could lead to a real Superset's settings and database.
    environment = {"PATH": os.defpath, "HOME": str(SANDBOX), "LANG": "C.UTF-8",
                   "FLASK_APP": "superset", "SUPERSET_SECRET_KEY": secrets.token_hex(32)}
    Path("build").mkdir(exist_ok=True)
    with open("build/superset.log", "w") as log, socket.create_server((HOST, 0)) as listener:
        options = dict(env=environment, stdout=log, stderr=log, text=True)
        subprocess.run([BIN / "superset", "db", "upgrade"], check=True, **options)
        subprocess.run([BIN / "superset", "init"], check=True, **options)
        subprocess.run([BIN / "superset", "fab", "create-admin", "--username", ADMIN,
                        "--firstname", "A", "--lastname", "Planner", "--email", "a@example.com"],
                       input=f"{ADMIN_PASSWORD}\n" * 2, start_new_session=True, check=True,
                       **options)
        # The socket listens already, so a request simply waits until Superset has started.
        with subprocess.Popen([BIN / "gunicorn", "--bind", f"fd://{listener.fileno()}",
                               "--threads", "4", "--timeout", "300", "superset.app:create_app()"],
                              pass_fds=[listener.fileno()], **options) as server:
            try:
                yield f"http://{HOST}:{listener.getsockname()[1]}"
            finally:
                server.terminate()
