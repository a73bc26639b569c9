"""Background computations: results, progress, cancellation and timeouts."""

import asyncio
import math
import os
import time
from functools import partial

import pytest

from engine.analysis.base import Analysis
from engine.analysis.bus.inputs import BusInputs
from engine.analysis.bus.results import BusAnalysis
from engine.errors import InputError
from engine.limits import STANDARD_LIMITS
from tui.services.analysis_client import AnalysisClient

INPUTS = BusInputs()
SLEEP = partial(time.sleep, 600)


@pytest.fixture
def client():
    client = AnalysisClient("bus", STANDARD_LIMITS, None)
    yield client
    client.close()


async def test_worker_and_inline_results_agree(client):
    key = ("loss_probability", "shared")
    result = await client.compute(INPUTS, Analysis.evaluate_quantity, key, in_background=True)
    assert str(result) == "1/23"


async def test_prefetched_result_is_returned_once_and_its_inputs_stay_in_the_worker(client):
    client.prefetch(INPUTS, Analysis.get_title_and_notes)
    compute = partial(client.compute, INPUTS, in_background=True)
    title, _ = await compute(Analysis.get_title_and_notes)
    assert title == BusAnalysis(INPUTS).title
    assert str(await compute(Analysis.evaluate_quantity, ("loss_probability", "shared"))) == "1/23"


async def test_prefetch_of_another_function_is_ignored(client):
    client.prefetch(INPUTS, Analysis.get_title_and_notes)
    key = ("loss_probability", "shared")
    result = await client.compute(INPUTS, Analysis.evaluate_quantity, key, in_background=True)
    assert str(result) == "1/23"


async def test_items_are_computed_in_order_with_progress(client):
    descriptions = []
    client.on_progress = lambda: descriptions.append(
        client.progress and client.progress.description
    )
    assert await client.compute_each(INPUTS, math.factorial, [3, 4, 5]) == [6, 24, 120]
    assert "3 of 3 done" in descriptions


async def test_cancelled_job_raises_and_the_next_one_runs(client):
    task = asyncio.create_task(client.run_in_background(INPUTS, SLEEP))
    await asyncio.sleep(0.05)
    client.cancel()
    with pytest.raises(InputError, match="Cancelled"):
        await task
    assert await client.run_in_background(INPUTS, partial(math.factorial, 4)) == 24


async def test_abandoned_job_is_killed_once_the_inputs_change(client):
    task = asyncio.create_task(client.run_in_background(INPUTS, SLEEP))
    await asyncio.sleep(0.05)
    task.cancel()
    async with asyncio.timeout(60):
        await client.compute(
            BusInputs(arrival="2"), Analysis.get_title_and_notes, in_background=True
        )
    assert not client.is_busy


async def test_kiosk_job_times_out():
    client = AnalysisClient("bus", STANDARD_LIMITS, 0.1)
    with pytest.raises(InputError, match=r"limit of 0\.1 s"):
        await client.run_in_background(INPUTS, SLEEP)


async def test_worker_that_dies_is_replaced(client):
    with pytest.raises(InputError, match="out of memory"):
        await client.run_in_background(INPUTS, partial(os._exit, 9))
    assert await client.run_in_background(INPUTS, partial(math.factorial, 4)) == 24
