"""`histo` and `dump` beside jhsdb on the same core, which takes many minutes."""

from measure import peer_row, row, service, timed
from support import cli

if __name__ == "__main__":
    with service("17", 1000, 0, 1_000_000) as jvm:
        ours = jvm.folder / "ours.hprof"
        core = jvm.core()
        jmap = [jvm.jdk.tool("jhsdb"), "jmap", "--exe", jvm.jdk.tool("java"), "--core", core]
        comparisons: list[tuple[list[object], str, list[object]]] = [
            (["histo", core], "jhsdb jmap --histo", [*jmap, "--histo"]),
            (["dump", core, "-o", ours], "jhsdb jmap --binaryheap",
             [*jmap, "--binaryheap", "--dumpfile", jvm.folder / "jhsdb.hprof"]),
        ]
        for arguments, tool, command in comparisons:
            work, timing = f"{arguments[0]}, 5 million", timed([cli.JLOUPE, *arguments], 5, remove=ours)
            row(work, "jloupe", timing)
            peer_row(work, tool, timed(command, 1), timing)
