"""Runs a version of this code as a separate program, and watches its time and memory."""

import compileall
import io
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parent.parent
COMMAND = ("-c", "import sys, claims.cli; sys.exit(claims.cli.main())")


@dataclass(frozen=True)
class Run:
    first_line: float  # wall seconds
    end: float
    cpu: float  # of all its processes
    megabytes: float  # the peak of their resident sizes added up, which counts shared pages more than once
    status: int | None  # None: it was stopped at its limit
    output: str

    def cells(self, status=0):
        """Wall seconds, CPU seconds and memory. A run with another exit status gets no figures."""
        if self.status != status:
            return [f"over {self.end:.0f}" if self.status is None else f"exit status {self.status}", "", ""]
        return [f"{self.end:.2f}", f"{self.cpu:.2f}", f"{self.megabytes:.0f}"]


def packages(folder, commit=None):
    """The packages of the working tree or of a commit, compiled, and with no stored evidence beside them."""
    names = ("claims", "strategies")
    if commit:
        archive = subprocess.check_output(["git", "archive", "--format=zip", commit, *names], cwd=ROOT)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
    else:
        for name in names:
            shutil.copytree(ROOT / name, folder / name)
    compileall.compile_dir(folder, quiet=1)
    return folder


def _cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def python(version, *arguments, cwd, limit=60):
    """Python with that version's packages first on its path."""
    lines, stamps, peak, stopped = [], [], 0, False
    cpu, start = _cpu(), time.perf_counter()
    process = psutil.Popen(
        [sys.executable, "-P", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"PYTHONPATH": str(version)},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
        start_new_session=True,
    )

    def read():
        for line in process.stdout:
            stamps.append(time.perf_counter() - start)
            lines.append(line)
        process.wait()
        stamps.append(time.perf_counter() - start)

    reader = threading.Thread(target=read)
    reader.start()
    try:
        while reader.is_alive() and not (stopped := time.perf_counter() - start > limit):
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            reader.join(0.1)
    finally:
        if reader.is_alive():
            os.killpg(process.pid, signal.SIGKILL)
            reader.join()
    status = None if stopped else process.returncode
    return Run(stamps[0], stamps[-1], _cpu() - cpu, peak / 2**20, status, "".join(lines))


def command(version, *arguments, cwd, limit=60):
    return python(version, *COMMAND, *arguments, cwd=cwd, limit=limit)


def table(title, heads, rows):
    print(f"\n### {title}\n\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
