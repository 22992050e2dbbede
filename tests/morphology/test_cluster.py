import subprocess
import sys

import numpy as np
import pytest
from distributed import Client, LocalCluster

from placeweave.errors import InputError
from placeweave.morphology import latents
from placeweave.morphology.cluster import Cluster
from placeweave.morphology.windows import blocks, select
from placeweave.project.morphology import EncoderSettings, WindowSettings
from tests.morphology.towns import town

SETTINGS = WindowSettings(size=100, stride=100, pixels=64)
CITY = town(2400)
ENCODING = latents.Encoding(CITY, select(CITY, SETTINGS).windows, SETTINGS, EncoderSettings())


@pytest.fixture
def workers():
    """A scheduler's address on the loopback interface, and its two worker processes."""
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        options = ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        processes = [subprocess.Popen([*command, *options]) for _ in range(2)]
        try:
            with Client(cluster, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=120)
            yield cluster.scheduler_address, processes
        finally:
            for process in processes:
                process.kill()
                process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_same_latents(workers, tmp_path):
    address, processes = workers
    assert len(list(blocks(ENCODING.windows))) == 16

    def losing_a_worker(encoding):
        for number, batch in enumerate(Cluster(address).batches(encoding)):
            if number == 3:
                processes[0].kill()
            yield batch

    latents.write(ENCODING, tmp_path / "there.npy", source=losing_a_worker)
    latents.write(ENCODING, tmp_path / "here.npy")
    assert processes[0].wait(5) < 0
    assert np.allclose(np.load(tmp_path / "there.npy"), np.load(tmp_path / "here.npy"), atol=1e-3)


def test_an_address_that_is_none_is_refused():
    with pytest.raises(InputError, match="No Dask scheduler answers at"):
        next(Cluster("carrier-pigeon://127.0.0.1:1").batches(ENCODING))
