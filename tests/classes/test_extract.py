"""Rebuilt class files, held against the originals and run by a JVM that verifies them."""

import re
import shutil
import zipfile
from pathlib import Path

import pytest

from support.class_files import parse
from support.jdks import IN_BETWEEN, MAIN, jdk, newer
from support.specimens import extract, run_java, run_specimens

# Large, not in the default archive of shared classes, and loaded without most of the classes that they name.
LIBRARY = ["java.util.concurrent.ConcurrentSkipListMap", "java.util.concurrent.CompletableFuture",
           "java.math.BigDecimal", "java.io.ObjectInputStream", "java.io.ObjectStreamClass", "java.net.URLConnection",
           "java.text.DecimalFormat", "java.time.format.DateTimeFormatterBuilder", "java.util.ResourceBundle",
           "java.security.KeyStore", "sun.security.x509.X509CertImpl", "sun.net.www.protocol.http.HttpURLConnection"]
OWN_ARCHIVE = "-XX:SharedArchiveFile=own.jsa -Xshare:on -XX:+UseSerialGC"


def assert_same_class(entry, original):
    name = entry["name"]
    ours, theirs = parse(Path(entry["file"]).read_bytes()), parse(original)
    del ours["pool"][len(theirs["pool"]):]
    for key, method in theirs["methods"].items():
        if entry["computed_stack_maps"]:
            for each in (method, ours["methods"][key]):
                each.get("Code", {}).pop("StackMapTable", None)
        # The JVM drops these from the classes that it loads before java.lang.reflect.Parameter.
        if entry["loader"] == 0 and "MethodParameters" not in ours["methods"][key]:
            method.pop("MethodParameters", None)
        assert ours["methods"][key] == method, (name, key)
    for part in theirs:
        assert ours[part] == theirs[part], (name, part)


def run_extracted(java, folder, classes):
    """Runs the program on the extracted classes, the JDK's too, and verifies every one of them."""
    for each in classes:
        if each["hidden"] or (each["loader"] == 0 and each["module"] not in (None, "java.base")):
            continue
        copy = folder / ("app" if each["loader"] else "base") / Path(each["file"]).relative_to(folder / "out")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(each["file"], copy)
        with open(folder / "names.txt", "a") as names:
            print(each["name"], file=names)
    patch = ("-Xbootclasspath/p:" if java.release == 8 else "--patch-module=java.base=") + str(folder / "base")
    output = run_java(java, "-Xshare:off", "-Xverify:all", "-verbose:class", patch, "-cp", folder / "app", "Specimens",
                      folder / "names.txt")
    assert re.search(rf"java\.math\.BigDecimal .*{re.escape(str(folder))}/base", output)
    return output


@pytest.mark.parametrize("name, flags", [(name, "") for name in MAIN + IN_BETWEEN] + [
    ("8", f"{OWN_ARCHIVE} -Xverify:none"), ("11", OWN_ARCHIVE), ("17", "-Xshare:off -Xverify:all"),
    ("25", "-Xshare:off -XX:+UseZGC -XX:+UseCompactObjectHeaders")] + newer("", usual="27"))
def test_every_class_equals_its_original_and_runs(folder, name, flags):
    java = jdk(name)
    if OWN_ARCHIVE in flags:
        run_java(java, "-XX:+UnlockDiagnosticVMOptions", f"-XX:SharedArchiveFile={folder}/own.jsa", "-Xshare:dump")
    with run_specimens(java, folder, flags.split()) as jvm:
        result = jvm.ask("load " + " ".join(LIBRARY))
        classes = extract(jvm.pid, "*", folder / "out", status=(0, 3))
        by_name = {each["name"]: each for each in classes if not each["hidden"]}
        jvm.ask("zip originals.zip " + " ".join(by_name))
    for each in classes:
        assert not each["failure"] and each["lost"] in ([], ["patched_constants"] * each["hidden"]), each
        assert not each["hidden"] or parse(Path(each["file"]).read_bytes())["methods"]
    if java.release <= 17:  # Later ones keep the stack maps of classes that they do not verify.
        assert by_name["Specimens"]["computed_stack_maps"] == ("none" in flags)
        assert by_name["java.security.KeyStore"]["computed_stack_maps"] == ("all" not in flags)
    with zipfile.ZipFile(folder / "originals.zip") as originals:
        names = originals.namelist()
        assert len(names) > 400 and {"java.lang.Object", "Specimens$NeverLinked"} <= set(names)
        for each in names:
            # An archive of shared classes has its own edition of these.
            if not re.fullmatch(r"java\.lang\.invoke\.\w+\$Holder", each):
                assert_same_class(by_name[each], originals.read(each))
    assert "only 1 corners" in result and ("Branch[weight=1" in result) == (java.release >= 17)
    assert result in run_extracted(java, folder, classes)
