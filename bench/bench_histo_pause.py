"""The pause of a live `histo` as the program feels it, beside jcmd's."""

from measure import FIFTY_MILLION_OBJECTS, FIVE_MILLION_OBJECTS, Row, duration, felt, table, ticking
from support import cli


def compare(size: str, orders: int, runs: int) -> Row:
    with ticking("17", 1000, 0, orders) as jvm:
        seconds, ours = felt(jvm, [cli.JLOUPE, "histo", jvm.pid], runs)
        _, quiet = felt(jvm, ["sleep", seconds], runs)
        jcmd, theirs = felt(jvm, [jvm.jdk.tool("jcmd"), jvm.pid, "GC.class_histogram", "-all"], runs)
    return [size, *map(duration, (seconds, ours, jcmd, theirs, quiet))]


if __name__ == "__main__":
    table("live-histogram",
          ["Objects", "Time of `histo`", "Its pause", "Time of `jcmd`", "Its pause", "Pause with no tool"],
          [compare("5 million", FIVE_MILLION_OBJECTS, 7), compare("50 million", FIFTY_MILLION_OBJECTS, 3)])
