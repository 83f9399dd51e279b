"""A Dask cluster of two processes on loopback. Prints its address, and ends with its input."""

import sys

from distributed import LocalCluster

if __name__ == "__main__":
    anywhere = "127.0.0.1:0"
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=anywhere,
        worker_dashboard_address=anywhere,
    ) as cluster:
        print(cluster.scheduler_address, flush=True)
        sys.stdin.read()
