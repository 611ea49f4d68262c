"""Drives TrustGraph's services as its gateway does: starts flows, uploads, reads the library."""

import base64
import hashlib
import io
import json
import uuid

from trustgraph import schema

from broker import await_settled, backlog, decode, encode
from stores import s3_client
from waiting import DEADLINE_SECONDS, eventually

PROBE_SECONDS = 2  # A request sent before its service listens is lost, so a probe is repeated.
COLLECTION = "shelf"
MESSAGE_CONTENT_BYTES = 3_500_000  # As base64, this fits one message.


class ServiceError(Exception):
    pass


class Service:
    def __init__(self, broker, name, reply_kind):
        self.broker, self.reply_kind = broker, reply_kind
        self.replies = broker.listen(f"response:tg:{name}")
        self.requests = broker.producer(f"request:tg:{name}")

    def ask(self, request, seconds=DEADLINE_SECONDS):
        request_id = str(uuid.uuid4())
        # The queue is a broadcast, and a full receiver would make the broker drop our reply.
        while self.broker.receive(self.replies, 0.001):
            pass
        self.requests.send(encode(request), properties={"id": request_id})
        while message := self.broker.receive(self.replies, seconds):
            body, properties = message
            if properties.get("id") == request_id:
                reply = decode(body, self.reply_kind)
                if reply.error:
                    raise ServiceError(reply.error.message)
                return reply
        raise TimeoutError(request.operation)

    def await_answer(self, request):
        def answers():
            try:
                return self.ask(request, PROBE_SECONDS)
            except TimeoutError:
                return None

        eventually(answers, f"an answer to {request.operation}")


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
        entry = schema.ProcessingMetadata(
            id=str(uuid.uuid4()), document_id=document, flow=self.name, collection=COLLECTION
        )
        self.workspace.library("add-processing", processing_metadata=entry)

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
        entry = schema.ConfigValue(type="workspace", key=self.name, value="{}")
        self.config.await_answer(schema.ConfigRequest(operation="put", workspace="__workspaces__", values=[entry]))
        self.await_librarian()

    def connect(self):
        self.config = Service(self.broker, "config", schema.ConfigResponse)
        self.flows = Service(self.broker, f"flow:{self.name}", schema.FlowResponse)
        self.librarian = Service(self.broker, f"librarian:{self.name}", schema.LibrarianResponse)

    def remove(self):
        """TrustGraph's services start more slowly with each workspace that is left."""
        entry = schema.ConfigKey(type="workspace", key=self.name)
        self.config.await_answer(schema.ConfigRequest(operation="delete", workspace="__workspaces__", keys=[entry]))

    def await_librarian(self):
        self.librarian.await_answer(schema.LibrarianRequest(operation="list-documents"))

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
        self.flows.await_answer(
            schema.FlowRequest(
                operation="put-blueprint", blueprint_name=name, blueprint_definition=json.dumps(blueprint)
            )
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

    def add_document(self, entry, content):
        """On Kafka, a librarian that has just started can leave a request unanswered."""
        fields = {"document_metadata": entry, "content": base64.b64encode(content)}
        try:
            self.library("add-document", **fields)
        except TimeoutError:
            try:
                self.library("add-document", **fields)
            except ServiceError as error:
                # Only the reply was lost.
                assert "already exists" in str(error)

    def upload(self, name, content, kind="application/octet-stream", document=None, tags=()):
        document = document or f"https://example.org/{self.name}/{name}"
        entry = schema.DocumentMetadata(id=document, kind=kind, title=name, time=1_700_000_000, tags=list(tags))
        sent = content if len(content) <= MESSAGE_CONTENT_BYTES else uuid.uuid4().bytes
        self.add_document(entry, sent)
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
