"""Runs a group of TrustGraph's processors, with one race of theirs removed.

TrustGraph 2.11.1 closes a producer as soon as its queue is empty, though the last message may still be on its way.
On a busy machine that message is lost. On Kafka its send never returns, and the service never answers again.
"""

import asyncio
from typing import Any

from trustgraph.base.processor_group import run
from trustgraph.base.sender_pool import SenderPool


class DrainingProducer:
    """Closes only when all that was put on its queue has been sent."""

    def __init__(self, producer: Any, queue: asyncio.Queue[Any]) -> None:
        self.producer = producer
        self.queue = queue

    async def send(self, message: Any, properties: dict[str, str]) -> None:
        try:
            await self.producer.send(message, properties)
        finally:
            self.queue.task_done()

    async def close(self) -> None:
        await self.queue.join()
        await self.producer.close()


add_producer = SenderPool.add_producer


async def add_draining_producer(*arguments: Any, **options: Any) -> Any:
    handle = await add_producer(*arguments, **options)
    handle.backend_producer = DrainingProducer(handle.backend_producer, handle.send_queue)
    return handle


if __name__ == "__main__":
    SenderPool.add_producer = add_draining_producer
    run()
