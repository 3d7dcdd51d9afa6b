"""Azurite from npm, on free loopback ports."""

import base64
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from azure.storage.blob import BlobServiceClient
from azure.storage.queue import QueueServiceClient, TextBase64DecodePolicy, TextBase64EncodePolicy

VERSION = "3.37.0"
HOME = Path(__file__).parents[2] / ".azurite" / VERSION
ACCOUNT = "droploadtests"


def installed():
    script = HOME / "node_modules" / "azurite" / "dist" / "src" / "azurite.js"
    if not (HOME / "installed").exists():
        npm = shutil.which("npm")
        assert npm, "The tests need Node.js and npm, to run Azurite."
        HOME.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            [npm, "install", "--silent", "--no-package-lock", "--prefix", HOME, f"azurite@{VERSION}"], check=True
        )
        (HOME / "installed").touch()
    return script


@contextmanager
def running(folder=None):
    """Gives the connection string. Data stays in memory unless a folder is given."""
    with ExitStack() as sockets:
        ports = {
            service: sockets.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for service in ("blob", "queue", "table")
        }
    key = base64.b64encode(os.urandom(32)).decode()
    command = ["node", installed(), "--silent", "--skipApiVersionCheck", "--disableTelemetry"]
    command += ["--location", folder] if folder else ["--inMemoryPersistence"]
    for service, port in ports.items():
        command += [f"--{service}Host", "127.0.0.1", f"--{service}Port", str(port)]
    with subprocess.Popen(
        command, env=os.environ | {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{key}"}, stdout=subprocess.DEVNULL
    ) as server:
        try:
            _wait_for(ports["queue"], server)
            endpoints = "".join(
                f"{s.title()}Endpoint=http://127.0.0.1:{ports[s]}/{ACCOUNT};" for s in ("blob", "queue")
            )
            yield f"DefaultEndpointsProtocol=http;AccountName={ACCOUNT};AccountKey={key};{endpoints}"
        finally:
            server.kill()


def _wait_for(port, server):
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        try:
            return socket.create_connection(("127.0.0.1", port), 1).close()
        except OSError:
            time.sleep(0.1)
    raise RuntimeError("Azurite did not start.")


class Storage:
    """The account, emptied, through the real SDK."""

    def __init__(self, connection_string):
        self.blobs = BlobServiceClient.from_connection_string(connection_string)
        self.queues = QueueServiceClient.from_connection_string(connection_string)
        for container in self.blobs.list_containers():
            self.blobs.delete_container(container.name)
        for queue in self.queues.list_queues():
            self.queues.delete_queue(queue.name)
        self.landing = self.blobs.create_container("landing")
        self.queues.create_queue("reprocess")
        self.queue = self.queues.get_queue_client(
            "reprocess", message_encode_policy=TextBase64EncodePolicy(), message_decode_policy=TextBase64DecodePolicy()
        )

    def put(self, path, content, container="landing", **options):
        client = self.blobs.get_container_client(container)
        if container != "landing" and not client.exists():
            client.create_container()
        client.upload_blob(path, content, overwrite=True, **options)

    def get(self, container, path):
        return self.blobs.get_blob_client(container, path).download_blob().readall()

    def names(self, container):
        return list(self.blobs.get_container_client(container).list_blob_names())

    def drain(self, handle=lambda body: None):
        """Hand each message to `handle`, as the host would, and give them all."""
        bodies = []
        while messages := list(
            self.queue.receive_messages(messages_per_page=32, max_messages=32, visibility_timeout=300)
        ):
            for message in messages:
                handle(message.content.encode())
                self.queue.delete_message(message)
                bodies.append(message.content)
        return bodies
