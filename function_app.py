"""dropload as an Azure Functions app. The work is in shared/dropload."""

import os
import sys
from pathlib import Path

import azure.functions as func
from azurefunctions.extensions.bindings.blob import BlobClient

HOME = Path(__file__).parent
sys.path.insert(0, str(HOME / "shared"))  # the worker puts only the app's root on the path

from dropload.functions import Triggers  # noqa: E402

STORAGE = "AzureWebJobsStorage"
# Flex Consumption has only the Event Grid source. The host does not expand %SETTING% in an enum.
SOURCE = func.BlobSource(os.environ.get("DROPLOAD_BLOB_SOURCE", "LogsAndContainerScan"))

app = func.FunctionApp()
triggers = Triggers(STORAGE, HOME)


@app.blob_trigger(arg_name="blob", path="landing/{name}", connection=STORAGE, source=SOURCE)
def load_blob(blob: BlobClient) -> None:
    triggers.blob(blob.blob_name)


@app.queue_trigger(arg_name="message", queue_name="reprocess", connection=STORAGE)
def reprocess(message: func.QueueMessage) -> None:
    triggers.message(message.get_body())


@app.timer_trigger(arg_name="timer", schedule=os.environ.get("DROPLOAD_SWEEP_SCHEDULE", "0 17 */6 * * *"))
def sweep(timer: func.TimerRequest) -> None:
    triggers.sweep()


@app.queue_trigger(arg_name="message", queue_name="webjobs-blobtrigger-poison", connection=STORAGE)
def blob_poison(message: func.QueueMessage) -> None:
    triggers.poison(message.get_body())


@app.queue_trigger(arg_name="message", queue_name="reprocess-poison", connection=STORAGE)
def reprocess_poison(message: func.QueueMessage) -> None:
    triggers.poison(message.get_body())
