#!/usr/bin/env python3
"""usage: damage_gguf.py nan|shift IN.gguf OUT.gguf TENSOR

Copies a model with one matrix damaged: filled with NaN, or moved along by one block.
"""

import shutil
import sys

import gguf
import numpy as np


def main(fault: str, source: str, target: str, name: str) -> None:
    shutil.copyfile(source, target)
    tensor = next(t for t in gguf.GGUFReader(target, "r+").tensors if t.name == name)
    data = tensor.data.reshape(-1).view(np.uint8)
    block_bytes = gguf.GGML_QUANT_SIZES[tensor.tensor_type][1]
    data[:] = {"nan": np.full_like(data, 0xFF), "shift": np.roll(data, block_bytes)}[fault]


if __name__ == "__main__":
    main(*sys.argv[1:])
