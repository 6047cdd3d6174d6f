"""The processes that audit a file."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from claims.audit.run import in_parallel

COMMAND = [sys.executable, "-P", "-c", "import sys, claims.cli; sys.exit(claims.cli.main())"]

pytestmark = pytest.mark.skipif(
    not hasattr(os, "sched_getaffinity") or len(os.sched_getaffinity(0)) < 2, reason="it needs Linux and two cores"
)


def test_large_problems_are_solved_in_workers_beside_a_users_own_modules(tmp_path):
    (tmp_path / "signal.py").write_text("raise SystemExit('the standard library was meant')")
    (tmp_path / "large.py").write_text(
        "from claims import Claim\n"
        "Claim('tall', 'norm1(theta_hat) >= 0', assume='n >= 70')\n"
        "Claim('wide', 'norm1(theta_hat) >= 0', assume='d >= 70')"
    )
    subprocess.run([*COMMAND, "check", "large.py", "--examples=20"], cwd=tmp_path, check=True, timeout=300)


def test_the_workers_keep_to_the_cores_that_the_run_may_use():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert set(in_parallel(os.getpid, [()] * 3)) == {os.getpid()}
    finally:
        os.sched_setaffinity(0, cores)


def test_results_come_in_order_and_an_error_comes_back():
    assert in_parallel(pow, [(2, k) for k in range(6)]) == [1, 2, 4, 8, 16, 32]
    with pytest.raises(ZeroDivisionError):
        in_parallel(divmod, [(1, 1), (1, 0)])


@pytest.mark.parametrize("interrupted", [True, False])
def test_no_worker_outlives_an_interrupted_or_killed_run(tmp_path, interrupted):
    command = [*COMMAND, "report", "--out", tmp_path, "--examples=1000000"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        while sum(sum(child.cpu_times()[:2]) > 0.5 for child in process.children()) < 2:
            assert process.poll() is None
            time.sleep(0.05)
        if interrupted:
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        else:
            process.kill()
        # The workers hold this pipe open, so it ends only when they have.
        _, err = process.communicate(timeout=120)
    assert not list(tmp_path.iterdir())
    if interrupted:
        assert (process.returncode, err.splitlines()[-1]) == (130, "interrupted")
        assert "Traceback" not in err
