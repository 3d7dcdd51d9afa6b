"""Microsoft's azure-functions-runtime, driven as the host drives it, with plain objects for its protobuf messages.

    python runtime.py APP_FOLDER < calls.json

One app runs in a process, so this is a script. Each call is [function, payload]. It prints the app's
bindings and each call's error, or null.
"""

import asyncio
import json
import sys
from types import SimpleNamespace as Message


class Status(Message):
    Success, Failure = "success", "failure"


class Data(Message):
    def WhichOneof(self, _):
        return next(iter(vars(self)))


class Binding(Message):
    out, inout = 1, 2


class Protos:
    StatusResult, BindingInfo = Status, Binding

    def __getattr__(self, _):
        return Message


class Host:
    def __init__(self, folder):
        import azure_functions_runtime as runtime

        sys.path.append(folder)
        self._runtime, self._loop = runtime, asyncio.new_event_loop()
        runtime.start_threadpool_executor()
        started = self._ask("worker_init_request", Message(capabilities={}, function_app_directory=folder))
        assert started.result.status == Status.Success, started.result.exception
        functions = self._ask("functions_metadata_request", Message()).function_metadata_results
        self._ids = {function.name: function.function_id for function in functions}
        self.bindings = {function.name: json.loads(function.raw_bindings[0]) for function in functions}

    def invoke(self, name, payload):
        binding, metadata = self.bindings[name], {}
        if binding["type"] == "blobTrigger":
            blob = {"Connection": binding["connection"], "ContainerName": "landing", "BlobName": payload}
            content = Message(
                version="1.0", source="AzureStorageBlobs", content_type="application/json", content=json.dumps(blob)
            )
            data = Data(model_binding_data=content)
        elif binding["type"] == "queueTrigger":
            data, metadata = Data(string=payload), {"Id": Data(string="1"), "DequeueCount": Data(json="1")}
        else:
            data = Data(json='{"IsPastDue": false}')
        request = Message(
            invocation_id="1",
            function_id=self._ids[name],
            input_data=[Data(data=data, name=binding["name"])],
            trigger_metadata=metadata,
            trace_context=Message(trace_parent="", trace_state="", attributes={}),
            retry_context=Message(retry_count=0, max_retry_count=0, exception=None),
        )
        result = self._ask("invocation_request", request).result
        return None if result.status == Status.Success else result.exception.message

    def _ask(self, name, request):
        wrapped = Message(request=Message(**{name: request}), properties={"protos": Protos(), "host": "127.0.0.1"})
        return self._loop.run_until_complete(getattr(self._runtime, name)(wrapped))


if __name__ == "__main__":
    host = Host(sys.argv[1])
    errors = [host.invoke(*call) for call in json.load(sys.stdin)]
    print(json.dumps({"bindings": host.bindings, "errors": errors, "package": sys.modules["dropload"].__file__}))
