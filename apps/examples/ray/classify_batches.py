"""Batch inference on Ray Data: python classify_batches.py build/lib/digits.so

The model travels to each worker by content, so the workers need no copy of the file.
"""

import os
import sys

import ferrule
import numpy as np
import ray
from numpy.typing import NDArray

Batch = dict[str, NDArray[np.generic]]

SEVEN = [
    [0, 0, 5, 16, 12, 2, 0, 0],
    [0, 0, 4, 11, 16, 10, 0, 0],
    [0, 0, 0, 0, 14, 11, 0, 0],
    [0, 0, 2, 4, 14, 14, 2, 0],
    [0, 0, 13, 16, 16, 10, 4, 0],
    [0, 0, 3, 10, 14, 0, 0, 0],
    [0, 0, 0, 15, 5, 0, 0, 0],
    [0, 0, 6, 11, 0, 0, 0, 0],
]


class Classifier:
    def __init__(self, model: ferrule.Model) -> None:
        self.model = model

    def __call__(self, batch: Batch) -> Batch:
        return {"digit": np.array([self.model(image)[0].item() for image in batch["data"]])}


def main() -> None:
    # Ray gives each worker one CPU.
    model = ferrule.load(sys.argv[1], max_threads=1)
    noise = np.random.default_rng(0).integers(0, 2, (1000, 8, 8))
    images = np.minimum(noise + SEVEN, 16).astype(np.uint8)

    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    ray.init(address="local", num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1")
    digits = ray.data.from_numpy(images).map_batches(
        Classifier,
        fn_constructor_args=[model],
        batch_size=100,
        compute=ray.data.ActorPoolStrategy(size=1),
    )
    print(sum(row["digit"] == 7 for row in digits.iter_rows()), "of", len(images), "images are a 7")


if __name__ == "__main__":
    main()
