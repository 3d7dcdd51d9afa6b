"""Run the CLI, and kill -9 this process at the nth step that touches the database or the stored profiles."""

import itertools
import os
import signal
import sys

import sqlalchemy as sa

from dropload.cli import main
from dropload.storage.folder import Folder

steps, fatal = itertools.count(1), int(sys.argv.pop(1))


def step(*_):
    if next(steps) == fatal:
        os.kill(os.getpid(), signal.SIGKILL)


def write(self, path, content, write=Folder.write):
    step()
    write(self, path, content)
    step()


for event in ("after_cursor_execute", "commit"):
    sa.event.listen(sa.Engine, event, step)
Folder.write = write
try:
    main()
finally:
    print(next(steps) - 1, file=sys.stderr)
