"""Runs a package, and then reports this process's memory for each line of its input."""

import json
import re
import sys
from pathlib import Path

import ferrule
import numpy as np


def private_bytes() -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s+(\d+)", status)))


before = private_bytes()
model = ferrule.load(sys.argv[1])
executor = model.create_executor()
# An executor's own memory, and its kernels' scratch, are not touched until it runs.
added = private_bytes() - before
executor(*(np.zeros(tensor.shape, tensor.dtype) for tensor in model.inputs))
after_run = private_bytes() - before
for _ in sys.stdin:
    shares = re.findall(r"\.frl\n.*?Pss:\s+(\d+)", Path("/proc/self/smaps").read_text(), re.DOTALL)
    print(
        json.dumps(
            {
                "private": added,
                "after_run": after_run,
                "share_of_package": 1024 * sum(map(int, shares)),
            }
        ),
        flush=True,
    )
