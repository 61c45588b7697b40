"""Describes the machine that the figures come from."""

import os
import subprocess

from measure import rounded, table
from support.jdks import BUILD

if __name__ == "__main__":
    facts = subprocess.check_output(["lscpu"], text=True, env={**os.environ, "LC_ALL": "C"})
    processor = facts.partition("Model name:")[2].partition("\n")[0].strip() or os.uname().machine
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    file_system = subprocess.check_output(["df", "--output=fstype", BUILD], text=True).split()[-1]
    table("machine", ["Processor", "Cores", "Memory", "File system"],
          [[processor, str(len(os.sched_getaffinity(0))), f"{rounded(memory / 2**30)} GiB", file_system]])
