"""Headless Chromium, on a local file."""

import os
import shutil
import subprocess

BROWSER = next(filter(shutil.which, ["chromium", "chromium-browser", "google-chrome"]), None)
_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def rendered(file):
    """The page as the browser has it once it has loaded."""
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [BROWSER, *_FLAGS, *as_root, f"--user-data-dir={file.parent / 'browser'}", "--dump-dom", file.as_uri()]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
