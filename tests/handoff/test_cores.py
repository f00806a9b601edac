import os

import pytest

from handoff import cores


@pytest.mark.parametrize("count", [0, 1, 7])
def test_results_come_in_order_whichever_core_made_them(monkeypatch, count):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2})
    results = cores.map_in_order(lambda number: (number, os.getpid()), range(count), worth=3)
    assert [number for number, _ in results] == list(range(count))
    assert len({worker for _, worker in results}) == min(count, 3)
