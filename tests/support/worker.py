"""A queue worker, as the host runs one: take a message, handle it, delete it. It stops when the queue is empty."""

import os
import time
from pathlib import Path

from azure.core.exceptions import HttpResponseError
from azure.storage.queue import QueueClient, TextBase64DecodePolicy

from dropload.functions import Triggers

triggers = Triggers("AzureWebJobsStorage", Path())
queue = QueueClient.from_connection_string(
    os.environ["AZURE_STORAGE_CONNECTION_STRING"], "reprocess", message_decode_policy=TextBase64DecodePolicy()
)
while queue.get_queue_properties().approximate_message_count:
    messages = list(queue.receive_messages(messages_per_page=16, max_messages=16, visibility_timeout=20))
    for message in messages:
        triggers.message(message.content.encode())
        try:
            queue.delete_message(message)
        except HttpResponseError as error:
            assert error.status_code in (400, 404)  # it took too long, and another worker has it
    time.sleep(0 if messages else 0.2)
