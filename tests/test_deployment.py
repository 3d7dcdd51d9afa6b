"""The deployment files agree with the code, and the package works away from its checkout."""

import json
import re
import shutil
import subprocess
import sys
import venv

import pytest

from dropload import limits
from dropload.backends.connection_string import Login
from dropload.operations import places
from support.site import EXAMPLES, ROOT

BICEP = "".join(path.read_text() for path in sorted((ROOT / "infra").glob("*.bicep")))
APP = (ROOT / "function_app.py").read_text()
CODE = APP + "".join(path.read_text("utf-8") for path in (ROOT / "shared").rglob("*.py"))
DEPLOYED = set(re.findall(r"(?m)^      (\w+):", BICEP.split("name: 'appsettings'")[1].split("\n  }\n")[0]))
LOCAL = json.loads((ROOT / "local.settings.sample.json").read_text())["Values"]
OPTIONAL = {"DROPLOAD_FEEDS", "DROPLOAD_WRITER"}


def own(names):
    return {name for name in names if name.startswith("DROPLOAD_")}


def test_the_settings_are_the_same_in_the_code_the_bicep_and_the_sample():
    assert set(re.findall(r'environ\.get\("(DROPLOAD_\w+)"', CODE)) - OPTIONAL == own(DEPLOYED) == own(LOCAL)
    connection = re.search(r'STORAGE = "(\w+)"', APP)[1]
    assert connection in LOCAL
    assert {f"{connection}__blobServiceUri", f"{connection}__queueServiceUri", "AZURE_CLIENT_ID"} <= DEPLOYED


def test_the_bicep_makes_what_the_code_uses():
    queues = re.findall(r'queue_name="([\w-]+)"', APP)
    for name in (places.LANDING, places.PROFILES, places.CLEAN, places.FEEDS_BLOB.split("/")[2], *queues):
        assert f"'{name}'" in BICEP
    assert f"def {re.search(r'Host[.]Functions[.](.*?)&', BICEP)[1]}(blob" in APP
    assert Login.parse(re.search(r"database: '(Server=.*)'", BICEP)[1]).by_identity
    for event in re.findall(r'"dropload\.(\w+)"', BICEP):
        assert re.search(rf'log_event\(\s*"{event}"', CODE)


def test_an_instance_works_on_one_file_at_a_time_for_each_trigger():
    extensions = json.loads((ROOT / "host.json").read_text())["extensions"]
    assert (
        extensions["blobs"]["maxDegreeOfParallelism"]
        == extensions["queues"]["batchSize"] + extensions["queues"]["newBatchThreshold"]
        == 1
    )
    assert int(re.search(r"instanceMemoryMB: (\d+)", BICEP)[1]) * limits.MB > limits.WORKBOOK_MEMORY


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_package_loads_the_examples(tmp_path, source):
    def run(*command):
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    project = tmp_path / "project"
    shutil.copytree(ROOT / "shared", project / "shared", ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in ("pyproject.toml", "requirements.txt", "README.md"):
        shutil.copy(ROOT / name, project)
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    if source == "wheel":
        run(scripts / "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", project)
        (requirement,) = (tmp_path / "dist").iterdir()
    else:
        for arguments in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Test"],
        ):
            run("git", "-C", project, *arguments)
        requirement = f"git+{project.as_uri()}"
    run(scripts / "pip", "install", "--quiet", "--no-compile", requirement)
    shutil.rmtree(project, ignore_errors=True)
    assert "24 loaded" in run(scripts / "dropload", "load", EXAMPLES)
    assert "Wrote" in run(scripts / "dropload", "report")


def test_the_alerts_are_the_documented_queries_by_feed_and_cause():
    filters = re.findall(r"\$\{events\} (\| where .*?) \| \$\{columns\}'\n    dimensions: byFeedAndCause", BICEP)
    documented = (ROOT / "docs/azure.md").read_text("utf-8").split("parse_json(message)\n\n")[1].splitlines()
    assert filters == documented[:3]
