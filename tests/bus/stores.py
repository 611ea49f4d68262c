"""The two places that a store can be."""

import io
import os
import uuid

from minio import Minio


def s3_client():
    return Minio(os.environ["OBJECT_STORE_ENDPOINT"], access_key="test", secret_key="testtest", secure=False)


class Folder:
    env = None

    def __init__(self, tmp_path):
        self.location = tmp_path / "store"

    def objects(self):
        return {path: path.read_bytes() for path in self.location.rglob("*") if path.is_file()}


class Bucket:
    def __init__(self, _, name=None):
        endpoint, self.name = os.environ["OBJECT_STORE_ENDPOINT"], name or f"b{uuid.uuid4().hex[:8]}"
        self.client = s3_client()
        self.client.make_bucket(self.name)
        self.location = f"s3://{self.name}/shelf"
        self.env = {
            "AWS_ENDPOINT": f"http://{endpoint}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "testtest",
            "AWS_REGION": "us-east-1",
        }

    def upload(self, key, content):
        content = content.encode() if isinstance(content, str) else content
        self.client.put_object(self.name, key, io.BytesIO(content), len(content))

    def objects(self):
        names = [entry.object_name for entry in self.client.list_objects(self.name, recursive=True)]
        assert all(name.startswith("shelf/") for name in names)
        return {name: self.client.get_object(self.name, name).data for name in names}
