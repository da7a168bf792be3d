"""Joins the requests that one or more threads make to a network into batches."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..geometry.transforms import Array

Batch = dict[str, Tensor]
Item = dict[str, Array] | Batch  # with no batch axis


def collated(items: list[Item], device: torch.device) -> Batch:
    """Stacks items into a batch on the device. Arrays of different lengths are padded with zeros."""
    columns = {name: [torch.as_tensor(item[name]) for item in items] for name in items[0]}
    return {
        name: (pad_sequence(column, batch_first=True) if column[0].ndim else torch.stack(column)).to(device)
        for name, column in columns.items()
    }


class Batcher:
    """Runs a network stage on items. A batch starts at once with whatever is queued."""

    def __init__(self, stage: Callable[[Batch], Batch], device: torch.device) -> None:
        self._stage, self._device, self._busy = stage, device, threading.Lock()
        self._waiting: list[tuple[Item, Future[Batch]]] = []

    @torch.no_grad()
    def _run(self, requests: list[tuple[Item, Future[Batch]]]) -> None:
        try:
            results = self._stage(collated([item for item, _ in requests], self._device))
        except BaseException as error:
            for _, answer in requests:
                answer.set_exception(error)
        else:
            for row, (_, answer) in enumerate(requests):
                answer.set_result({name: values[row] for name, values in results.items()})

    def __call__(self, *items: Item) -> list[Batch]:
        """The stage's result for each item."""
        requests: list[tuple[Item, Future[Batch]]] = [(item, Future()) for item in items]
        self._waiting.extend(requests)
        with self._busy:
            if requests and not requests[0][1].done():
                self._run([self._waiting.pop(0) for _ in range(len(self._waiting))])
        return [answer.result() for _, answer in requests]
