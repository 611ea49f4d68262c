"""Drives TrustGraph's services as its gateway does: starts flows, uploads, reads the library."""

import base64
import hashlib
import io
import json
import time
import uuid

from trustgraph import schema

from broker import await_settled, backlog, decode, encode, keeps_requests
from stores import s3_client
from waiting import DEADLINE_SECONDS, eventually

FIRST_REPEAT_SECONDS = 0.25  # A request that is sent before its service listens is lost, so a probe is repeated.
LONGEST_REPEAT_SECONDS = 4
COLLECTION = "shelf"
MESSAGE_CONTENT_BYTES = 3_500_000  # As base64, this fits one message.


class ServiceError(Exception):
    pass


class Service:
    def __init__(self, broker, name, reply_kind):
        self.broker, self.reply_kind = broker, reply_kind
        self.queue = f"request:tg:{name}"
        self.replies = broker.listen(f"response:tg:{name}")
        self.requests = broker.producer(self.queue)

    def ask(self, request):
        request_id = str(uuid.uuid4())
        self.send(request, request_id)
        reply = self.reply_to(request_id, DEADLINE_SECONDS)
        if reply is None:
            raise TimeoutError(request.operation)
        return reply

    def await_answer(self, request, pause=FIRST_REPEAT_SECONDS, remind=lambda: None):
        """Repeats a request that does no harm twice. The repeats share an id, so a slow answer counts too.

        `remind` is called whenever the service has been silent for the longest pause.
        """
        request_id = str(uuid.uuid4())
        deadline = time.monotonic() + DEADLINE_SECONDS
        self.send(request, request_id)
        while self.reply_to(request_id, pause) is None:
            assert time.monotonic() < deadline, f"gave up waiting for an answer to {request.operation}"
            if pause == LONGEST_REPEAT_SECONDS:
                remind()
            self.requests.send(encode(request), properties={"id": request_id})
            pause = min(pause * 2, LONGEST_REPEAT_SECONDS)

    def await_ready(self, probe, subscription, remind):
        """An answer alone is not enough: on Kafka, the commit that follows it fails if the group is rebalancing."""

        def is_ready():
            self.await_answer(probe, remind=remind)
            return keeps_requests(self.queue, subscription)

        eventually(is_ready, f"{subscription} to commit a request")

    def send(self, request, request_id):
        # The queue is a broadcast, and a full receiver would make the broker drop our reply.
        while self.broker.receive(self.replies, 0.001):
            pass
        self.requests.send(encode(request), properties={"id": request_id})

    def reply_to(self, request_id, seconds):
        deadline = time.monotonic() + seconds
        while message := self.broker.receive(self.replies, max(deadline - time.monotonic(), 0.001)):
            body, properties = message
            if properties.get("id") == request_id:
                reply = decode(body, self.reply_kind)
                if reply.error:
                    raise ServiceError(reply.error.message)
                return reply
        return None


class Flow:
    """The queues of a flow on a stock blueprint."""

    def __init__(self, workspace, name):
        self.workspace, self.name = workspace, name
        self.input, self.pages, self.chunks, self.triples = (
            f"flow:tg:{queue}:{workspace.name}:{name}"
            for queue in ("document-load", "text-document-load", "chunk-load", "triples-store")
        )
        self.subscription = f"{workspace.processor}--{workspace.name}--{name}--input"

    def topics(self, input, output):
        return {
            "input": input,
            "output": output,
            "triples": self.triples,
            "librarian-request": f"request:tg:librarian:{self.workspace.name}",
            "librarian-response": f"response:tg:librarian:{self.workspace.name}",
        }

    def backlog(self):
        return backlog(self.input, self.subscription)

    def await_settled(self):
        await_settled(self.input, self.subscription)

    def send(self, *messages, **options):
        self.workspace.broker.send(self.input, *messages, **options)

    def process(self, document):
        """Has the librarian send a document that it holds."""

        def is_accepted():
            entry = schema.ProcessingMetadata(
                id=str(uuid.uuid4()), document_id=document, flow=self.name, collection=COLLECTION
            )
            try:
                return self.workspace.library("add-processing", processing_metadata=entry)
            except ServiceError as error:
                if "Invalid flow ID" not in str(error):
                    raise
                return None

        eventually(is_accepted, "the librarian to learn of the flow")

    def read_pages(self):
        return self.workspace.broker.read(self.pages, schema.TextDocument)

    def read_chunks(self):
        return self.workspace.broker.read(self.chunks, schema.Chunk)

    def read_triples(self):
        return self.workspace.broker.read(self.triples, schema.Triples)


class Workspace:
    """A new workspace. Its decoder has an id of its own, so it sees no other test's flows."""

    def __init__(self, broker, processor=None):
        self.broker = broker
        self.name = f"w{uuid.uuid4().hex[:8]}"
        self.processor = processor or f"decoder-{self.name}"
        self.failures = f"flow:tg:document-failures:{self.name}"
        self.status = f"flow:tg:document-status:{self.name}"
        broker.keep(self.status)
        broker.workspaces.append(self)
        self.connect()
        self.announce()
        self.await_librarian()

    def announce(self):
        """A service that is still reconnecting misses this, so it is repeated while one stays silent."""
        entry = schema.ConfigValue(type="workspace", key=self.name, value="{}")
        request = schema.ConfigRequest(operation="put", workspace="__workspaces__", values=[entry])
        self.config.await_answer(request, pause=LONGEST_REPEAT_SECONDS)

    def connect(self):
        self.config = Service(self.broker, "config", schema.ConfigResponse)
        self.flows = Service(self.broker, f"flow:{self.name}", schema.FlowResponse)
        self.librarian = Service(self.broker, f"librarian:{self.name}", schema.LibrarianResponse)

    def remove(self):
        """TrustGraph's services start more slowly with each workspace that is left."""
        entry = schema.ConfigKey(type="workspace", key=self.name)
        request = schema.ConfigRequest(operation="delete", workspace="__workspaces__", keys=[entry])
        self.config.await_answer(request, pause=LONGEST_REPEAT_SECONDS)

    def await_librarian(self):
        self.librarian.await_ready(schema.LibrarianRequest(operation="list-documents"), "librarian", self.announce)

    def start_flow(self, name="main", chunker=False):
        """Starts a flow through the flow service. As in every stock blueprint, there is no `chunks` topic."""
        template = Flow(self, "{id}")
        processors = {f"{self.processor}:{{id}}": {"topics": template.topics(template.input, template.pages)}}
        if chunker:
            processors["chunker:{id}"] = {"topics": template.topics(template.pages, template.chunks)}
        interfaces = {"document-load": template.input, "text-load": template.pages, "triples-store": template.triples}
        blueprint = {
            "blueprint": {},
            "flow": processors,
            "interfaces": {role: {"flow": queue} for role, queue in interfaces.items()},
        }
        self.flows.await_ready(schema.FlowRequest(operation="list-flows"), "flow-svc", self.announce)
        definition = json.dumps(blueprint)
        self.flows.ask(
            schema.FlowRequest(operation="put-blueprint", blueprint_name=name, blueprint_definition=definition)
        )
        self.flows.ask(schema.FlowRequest(operation="start-flow", blueprint_name=name, flow_id=name, description=name))
        flow = Flow(self, name)
        self.broker.keep(flow.pages, flow.chunks, flow.triples)
        return flow

    def stop_flow(self, flow):
        self.flows.ask(schema.FlowRequest(operation="stop-flow", flow_id=flow.name))

    def rewire(self, flow, **topics):
        """Overrides some of the decoder's topics, under the key of a flow that exists."""
        self.put_config(flow.name, json.dumps({"topics": flow.topics(flow.input, flow.pages) | topics}))

    def put_config(self, key, value):
        entry = schema.ConfigValue(type=f"processor:{self.processor}", key=key, value=value)
        self.config.ask(schema.ConfigRequest(operation="put", workspace=self.name, values=[entry]))

    def delete_config(self, key):
        entry = schema.ConfigKey(type=f"processor:{self.processor}", key=key)
        self.config.ask(schema.ConfigRequest(operation="delete", workspace=self.name, keys=[entry]))

    def library(self, operation, **fields):
        return self.librarian.ask(schema.LibrarianRequest(operation=operation, **fields))

    def upload(self, name, content, kind="application/octet-stream", document=None, tags=()):
        document = document or f"https://example.org/{self.name}/{name}"
        entry = schema.DocumentMetadata(id=document, kind=kind, title=name, time=1_700_000_000, tags=list(tags))
        sent = content if len(content) <= MESSAGE_CONTENT_BYTES else uuid.uuid4().bytes
        self.library("add-document", document_metadata=entry, content=base64.b64encode(sent))
        if sent is not content:
            replace_in_library(sent, content)
        return document

    def statuses(self):
        return self.broker.read(self.status)

    def content(self, document):
        return base64.b64decode(self.library("get-document-content", document_id=document).content)

    def children(self, document):
        return {child.id: child for child in self.library("list-children", document_id=document).document_metadatas}

    def failure_records(self):
        return self.broker.failure_records(self.failures)


def replace_in_library(placeholder, content):
    """In place of an upload in parts: S3 wants parts of 5 MiB, which no Pulsar message holds."""
    s3 = s3_client()
    digest = hashlib.md5(placeholder).hexdigest()
    name = next(it.object_name for it in s3.list_objects("library", recursive=True) if it.etag == digest)
    s3.put_object("library", name, io.BytesIO(content), len(content))


def by_reference(document):
    metadata = schema.Metadata(id=document, root=document, collection=COLLECTION)
    return schema.Document(metadata=metadata, document_id=document)


def inline(content, document=None):
    return schema.Document(metadata=schema.Metadata(id=document, collection=COLLECTION), data=base64.b64encode(content))
