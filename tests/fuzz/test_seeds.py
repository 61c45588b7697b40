"""Every fuzz target builds, and takes its seeds and seeded mutations of them."""

import random
import subprocess

import pytest

from fuzz.corpus import NAMES, write_seeds
from support.jdks import BUILD

MUTATIONS = 100


@pytest.mark.parametrize("name", NAMES)
def test_replay(name, folder):
    inputs = write_seeds(name, folder)
    assert inputs, f"put some seeds into tests/fuzz/seeds/{name}"
    generator = random.Random(name)
    for number, seed in enumerate(generator.choices(inputs, k=MUTATIONS)):
        data = bytearray(seed.read_bytes())
        for place in generator.sample(range(len(data)), min(len(data), 3)):
            data[place] = generator.choice([0, 0xFF, generator.randrange(256)])
        inputs.append(folder / f"mutation-{number}")
        inputs[-1].write_bytes(data)
    result = subprocess.run([BUILD / f"tests/fuzz/{name}_fuzzer", *inputs], capture_output=True, timeout=120)
    assert result.returncode == 0 and result.stdout.endswith(b"replayed %d\n" % len(inputs)), result.stderr
