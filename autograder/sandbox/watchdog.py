"""Measures a student's processes from outside, where their code cannot interfere."""

import time
from contextlib import suppress

import psutil

from autograder.sandbox.worker.confine import MAX_PROCESSES

LOOK_EVERY = 0.25  # seconds; most students are done before the first reading
BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Watchdog:
    """`seconds` counts CPU time and time asleep, but never time spent waiting for a core."""

    def __init__(self, root: int, own_generations: int, memory_mb: float) -> None:
        """The first `own_generations` of processes, from `root` down, are not the student's."""
        self._root = psutil.Process(root)
        self._own_generations = own_generations
        self._max_bytes = memory_mb * 2**20
        self._cpu: dict[psutil.Process, float] = {}
        self._looked = time.monotonic()
        self.seconds = 0.0
        self.excess = ""  # says so, once there is too much memory or too many processes

    def students_processes(self) -> list[psutil.Process]:
        try:
            family = [self._root, *self._root.children(recursive=True)]
        except psutil.Error:
            return []
        return family[self._own_generations :]  # each of those generations is one process

    def look(self, waiting: bool) -> None:
        """Take a reading if one is due. `waiting`: the grader has been waiting since the last."""
        if not waiting and time.monotonic() - self._looked < LOOK_EVERY:
            return
        processes = self.students_processes()
        busy, used, size = False, 0.0, 0
        for process in processes:
            with suppress(psutil.Error), process.oneshot():
                cpu = sum(process.cpu_times()[:2])
                used += cpu - self._cpu.get(process, 0)
                self._cpu[process] = cpu
                size += process.memory_info().rss
                busy = busy or is_busy(process)
        self.seconds += max(used, LOOK_EVERY) if waiting and not busy else used
        if size > self._max_bytes:
            self.excess = "ran out of memory"
        if len(processes) > MAX_PROCESSES:
            self.excess = "started too many processes"
        self._looked = time.monotonic()


def is_busy(process: psutil.Process) -> bool:
    """On Linux a process's status is only its first thread's, and each thread has its own."""
    threads = process.threads() if psutil.LINUX else []
    return process.status() in BUSY or any(psutil.Process(t.id).status() in BUSY for t in threads)
