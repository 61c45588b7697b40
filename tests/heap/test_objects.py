"""`objects`: picking, grouping and sorting instances by expressions."""

import re
import shutil
from collections import Counter

import pytest

from support import cli
from support.heaps import parse_histogram
from support.jdks import BUILD, jdk, newest
from support.jvm import run_program

IDS = range(1000)


@pytest.fixture(scope="module")
def core():
    folder = BUILD / "test-runs/objects"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with run_program(jdk("21"), folder, "Catalog", ["-Xmx32m", "-Xint", "-XX:+UseSerialGC"]) as jvm:
        cli.run("capture", jvm.pid, "-o", folder / "core")
    yield folder / "core"
    shutil.rmtree(folder)


def ask(target, name, *options, status=0):
    return cli.run_json("objects", target, name, *options, status=status)


def column(document, index=0):
    return [row["values"][index]["value"] for row in document["objects"]]


def groups(document):
    return {tuple(key["text"] for key in group["keys"]): group["count"] for group in document["groups"]}


@pytest.mark.parametrize(
    "name, flags",
    [("8", ""), ("17", "-XX:+UseShenandoahGC"), ("25", "-XX:+UseZGC")]
    + [pytest.param(*row, marks=pytest.mark.thorough) for row in [("11", ""), ("25", "-XX:+UseCompactObjectHeaders")]]
    + newest("--enable-preview"),
)
def test_a_process_gives_the_counts_of_its_own_histogram(name, flags, folder):
    with run_program(jdk(name), folder, "Catalog", ["-Xint", *flags.split()]) as jvm:
        items = ask(jvm.pid, "Catalog$Item", "--exact", "--group-by", "stock", "--sum", "id")
        theirs = {row[0]: row[1:] for row in parse_histogram(jvm.jcmd("GC.class_histogram"))}
    cli.check_schema(items)
    assert (items["matches"]["count"], items["matches"]["own_bytes"]) == theirs["Catalog$Item"]
    assert groups(items) == {("1000",): 495, ("1001",): 495} and items["matches"]["sum"] == sum(range(990))


@pytest.mark.parametrize(
    "name, options, count",
    [
        ("Item", (), 1000),
        ("Catalog.Item", ("--exact",), 990),
        ("Priced", (), 1000),
        ("Catalog$*i*", (), 511),
        ("Catalog$Maker", (), 900),
        ("byte[]", ("--where", "length >= 99_000 && length < 100_000 && this[5] == 0"), 10),
        ("[B", ("--where", "this.length == 99_000"), 1),
        ("Object[]", ("--where", "length == 3 && this[1] instanceof java.lang.ref.SoftReference"), 1),
        ("java/util/HashMap", ("--where", 'size() > 7000 && containsKey("key5")'), 1),
        ("String", ("--where", 'startsWith("key77") && length() == 7'), 77),
        ("Item", ("--where", "color == Color.RED && id < 30"), 10),
        ("Item", ("--where", "this instanceof Gift g && g.wrapping.length > 99_500"), 4),
        ("Item", ("--where", "$retained > 50_000 && $shallow < 100"), 10),
        ("Item", ("--where", "this == ITEMS.get(7)"), 1),
        ("ArrayList", ("--where", "size == 1000"), 1),
        ("Item", ("--where", 'maker != null && maker.name == "maker-1"'), 250),
        ("Item", ("--where", 'maker != null && maker.name.substring(6) != "1"'), 650),
        ("Dropped", (), 0),
        ("Dropped", ("--all",), 25),
    ],
)
def test_counts(core, name, options, count):
    document = ask(core, name, *options)
    assert (document["matches"]["count"], document["warnings"]) == (count, [])


def test_retained_sizes_are_those_of_retained(core):
    theirs = {row["class"]: row for row in cli.run_json("retained", core, "--limit", 999)["classes"]}
    for name in "Catalog$Link", "Catalog$Gift", "java.util.HashMap":
        assert ask(core, name, "--exact")["matches"]["retained_bytes"] == theirs[name]["retained_bytes"]
    links = ask(core, "Link", "--limit", 500)
    cli.check_schema(links)
    assert [row["retained_bytes"] for row in links["objects"]] == list(range(8000, 0, -16))
    assert ask(core, "Link", "--group-by", "next == null")["groups"][0]["retained_bytes"] == 8000
    (cached,) = ask(core, "Cached")["objects"]
    assert cached["retained_bytes"] is None and cached["own_bytes"] == 16


def test_sorting(core):
    def first(*options):
        return column(ask(core, "Item", "--print", "id", "--limit", 3, *options))

    assert first() == first("--sort", "id") == ["999", "998", "997"]
    assert first("--sort", "id", "--reverse") == ["0", "1", "2"]
    assert first("--sort", '"n" + id') == ["0", "1", "10"]
    assert all(int(id) % 5 == 4 for id in first("--sort", "price"))
    assert all(int(id) % 10 for id in first("--sort", "maker.name", "--reverse"))
    addresses = [row["address"] for row in ask(core, "Item", "--sort", "address", "--limit", 2000)["objects"]]
    assert addresses == sorted(set(addresses)) and len(addresses) == 1000


def test_groups_go_by_value(core):
    document = ask(core, "Item", "--group-by", "color, maker.name", "--print", "id", "--sum", "id / 2.0")
    cli.check_schema(document)
    colors = ["RED", "GREEN", "BLUE"]
    assert groups(document) == Counter(
        (colors[id % 3], f'"maker-{id % 4}"' if id % 10 else "<maker is null>") for id in IDS
    )
    counts = [group["count"] for group in document["groups"]]
    assert counts == sorted(counts, reverse=True) and sum(group["sum"] for group in document["groups"]) == sum(IDS) / 2
    by_price = ask(core, "Item", "--group-by", "price", "--sort", "price", "--limit", 2)
    assert list(groups(by_price).items()) == [(("18.00",), 200), (("13.50",), 200)] and by_price["group_count"] == 5
    assert ask(core, "Item", "--group-by", "maker")["group_count"] == 901


def test_instances_without_an_answer_are_counted(core):
    nulls = ask(core, "Item", "--where", 'maker.name.equals("maker-1")')
    assert (nulls["matches"]["count"], nulls["unevaluated"]) == (250, 100)
    assert "100 instances" in nulls["warnings"][0] and "maker is null" in nulls["warnings"][0]
    lacking = ask(core, "Item", "--where", "wrapping.length > 0", status=3)
    assert (lacking["matches"]["count"], lacking["unevaluated"]) == (10, 990)


def test_text(core):
    text = cli.run("objects", core, "Item", "--where", "id > 988", "--print", 'id, "a,b" + id', "-n", 2).stdout
    assert re.sub(r"0x\w{8}", "0x12345678", text).splitlines() == [
        'Retained  Shallow  Address     id   "a,b" + id',
        '97.8 KiB     48 B  0x12345678  999  "a,b999"',
        '97.7 KiB     48 B  0x12345678  998  "a,b998"',
        "",
        "1,000 live instances of Catalog$Item. The condition holds for 11 instances: "
        "973.3 KiB retained, 520 B shallow.",
        "The list ends after 2 rows; --limit shows more.",
    ]
    assert "\x1b" not in cli.run("objects", core, "String", "--where", 'contains("red\\"")').stdout
    dead = cli.run("objects", core, "Dropped").stdout
    assert dead == "No live instance of Catalog$Dropped. --all includes the dead ones.\n"


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        (["Itme"], 1, "no class Itme is loaded"),
        (["Maker"], 1, "write one in full: Catalog$Maker, Catalog$Twin$Maker"),
        (["Item", "--where", "id >"], 2, "  id >\n      ^\njloupe: column 5"),
        (["Item", "--print", "id,"], 2, "column 1"),
        (["Item", "--where", "idd > 1"], 1, "no variable is named idd in Catalog$"),
        (["Item", "--where", "id"], 1, "boolean"),
        (["Item", "--where", "id > 5 && color == Colour.RED"], 1, "no class Colour is loaded"),
        (["Item", "--print", "toString()"], 1, "nothing runs or changes here"),
        (["Item", "--sum", "color"], 1, "can be added up"),
        (["Item", "--sort", "count"], 1, "no variable is named count"),
        (["Item", "--limit", "0"], 2, "--limit takes a whole number"),
    ],
)
def test_errors(core, arguments, status, words):
    result = cli.run("objects", core, *arguments, status=status)
    assert words in result.stderr and not result.stdout
