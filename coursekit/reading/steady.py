"""Makes a notebook do the same each time that it runs, whatever else the machine is doing."""

import datetime
import os
import sys
import time
from random import Random, seed
from typing import Any

# By name, since a student may write `np.random.seed = 42` for the call.
from numpy.random import bit_generator
from numpy.random import seed as seed_numpy


def fix_seeds() -> None:
    """Even unseeded code then draws the same numbers."""
    seed(0)
    seed_numpy(0)
    # This is where `default_rng()` gets its entropy.
    vars(bit_generator)["randbits"] = Random(0).getrandbits
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)


def steady_clocks() -> None:
    """Make every clock count CPU time and sleep, but never a wait for a core."""
    start, really_sleep, real_times = time.time(), time.sleep, os.times

    def now() -> float:
        return start + time.process_time()

    def sleep(seconds: float) -> None:
        nonlocal start
        really_sleep(seconds)
        start += seconds

    class Datetime(datetime.datetime):
        @classmethod
        def now(cls, tz: Any = None) -> Any:
            return cls.fromtimestamp(now(), tz)

        @classmethod
        def utcnow(cls) -> Any:
            return cls.now(datetime.UTC).replace(tzinfo=None)

    for name in ("time", "monotonic", "perf_counter"):
        vars(time).update({name: now, f"{name}_ns": lambda: int(now() * 1e9), "sleep": sleep})
    if hasattr(time, "clock_gettime"):
        vars(time).update(clock_gettime=lambda _: now(), clock_gettime_ns=lambda _: time.time_ns())
    vars(os)["times"] = lambda: os.times_result((*real_times()[:4], now()))
    vars(datetime)["datetime"] = Datetime
    sys.modules.pop("timeit", None)  # it holds on to the real clock
