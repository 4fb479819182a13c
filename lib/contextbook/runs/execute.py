"""Compute a run's missing shards, here or on a Dask cluster, and show progress."""

import itertools
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from tqdm import tqdm

from contextbook.errors import InputError
from contextbook.runs.store import Arrays, Run


@dataclass(frozen=True)
class Job:
    """One shard's work. It carries all its inputs, so workers need no shared disk."""

    name: str
    size: int
    compute: Callable[[], Arrays]


def execute(
    run: Run, jobs: Iterable[Job], done: int, total: int, unit: str, scheduler: str | None
) -> None:
    results = (
        _on_cluster(iter(jobs), scheduler) if scheduler else ((job, job.compute()) for job in jobs)
    )
    with tqdm(total=total, initial=done, unit=f" {unit}", smoothing=0.1, file=sys.stderr) as bar:
        for job, arrays in results:
            run.write(job.name, arrays)
            bar.update(job.size)


def execute_missing(run: Run, jobs: Iterable[Job], unit: str, scheduler: str | None) -> None:
    """Run those jobs, each of size one, whose shards are not there yet."""
    held, wanted = {name for name, _ in run.shards()}, {job.name: job for job in jobs}
    missing = [job for name, job in wanted.items() if name not in held]
    execute(run, missing, len(wanted) - len(missing), len(wanted), unit, scheduler)


def _on_cluster(jobs: Iterator[Job], address: str) -> Iterator[tuple[Job, Arrays]]:
    import distributed

    try:
        client = distributed.Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}. Check the address.") from None
    with client:
        if not client.nthreads():
            tqdm.write(f"Waiting for a worker to join {address}.", file=sys.stderr)
        running: dict[distributed.Future, Job] = {}
        while True:
            # Asked each time, because workers come and go.
            room = 2 * max(1, sum(client.nthreads().values())) - len(running)
            for job in itertools.islice(jobs, max(0, room)):
                running[client.submit(job.compute, pure=False)] = job
            if not running:
                return
            finished = [future for future in running if future.done()]
            for future in finished:
                try:
                    arrays = future.result()
                except InputError:
                    raise
                except Exception as error:  # whatever a worker raised, or the cluster's loss
                    raise InputError(
                        f"The cluster failed on {running[future].name}: {error!r}. "
                        "Finished shards are kept; repeat the command to resume."
                    ) from None
                yield running.pop(future), arrays
            if not finished:
                time.sleep(0.05)
