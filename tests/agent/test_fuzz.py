import subprocess

import pytest

from support.agent import SOURCE_MAP, STRESS, classes
from support.jdks import ROOT
from support.wire import pack, text


def packet(body):
    return pack("IIBBB", 11 + len(body), 1, 0, 15, 1) + body


def seeds(layer):
    if layer == "classfile":
        return [SOURCE_MAP, b"(I[La;)J", (classes() / "Swapped.class").read_bytes()]
    return [packet(pack("BBiBQii", 1, 2, 2, 10, 1, 1, 1) + b"\6" + text("a.*")) +
            packet(text("é") + pack("ici", 1, b"I", 1))]


@pytest.mark.timeout(180 * STRESS)
@pytest.mark.parametrize("layer", ["jdwp", "classfile"])
def test_fuzz(layer, folder):
    sources = [ROOT / f"tests/fuzz/{layer}_fuzzer.c", *ROOT.glob(f"src/{layer}/*.c"), *ROOT.glob("src/base/*.c")]
    subprocess.run(["clang", "-g", "-O1", "-D_GNU_SOURCE", f"-I{ROOT}/src", "-fsanitize=fuzzer,address,undefined",
                    "-fno-sanitize-recover=all", *sources, "-o", folder / "fuzzer"], check=True)
    (folder / "corpus").mkdir()
    for number, seed in enumerate(seeds(layer)):
        (folder / f"corpus/{number}").write_bytes(seed)
    result = subprocess.run([folder / "fuzzer", "-seed=1", f"-runs={40_000 * STRESS}", "-max_len=1500", "corpus"],
                            cwd=folder, stderr=subprocess.PIPE, text=True)
    print(result.stderr[-3000:])
    assert result.returncode == 0 and f"Done {40_000 * STRESS} runs" in result.stderr
