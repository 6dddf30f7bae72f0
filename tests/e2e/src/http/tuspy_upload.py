"""Uploads a file with tuspy up to an offset, and prints the offsets at which it began and ended."""

import sys

from tusclient.client import TusClient
from tusclient.storage.filestorage import FileStorage

address, key, path, memory, stop_at = sys.argv[1:]
client = TusClient(address, headers={"Authorization": f"Bearer {key}"})
metadata = {"filename": path, "collector": "Zoë"}
uploader = client.uploader(path, chunk_size=50_000, metadata=metadata, store_url=True, url_storage=FileStorage(memory))
began = uploader.offset
uploader.upload(stop_at=int(stop_at))
print(began, uploader.offset)
