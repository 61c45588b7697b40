import zipfile

from support.debugging import (FOR_EVERY_JDK, LINES, OURS, SHOP, Debugger, Setup, at, debugging, everywhere,
                               listening, on_both_agents)
from support.jdks import jdk
from support.slow_link import SlowLink


@everywhere
def test_values_are_read_changed_and_made(setup):
    with debugging(setup, "values") as debugger:
        debugger.do(f"break {at('values')}", "break Shop.add", "continue")
        shown = debugger.variables()
        assert list(shown) == ["items", "stock", "many", "odd", "size", "small", "ratio"]
        assert shown["stock"] == 'HashMap (size 1) {"tea"=7}' and shown["odd"] == '"café \\u001b[31m😀"'
        assert (shown["size"], shown["small"], shown["ratio"]) == ("LARGE", "-3", "0.5")
        assert 'name="cake", price=4' in debugger.value("items")
        assert debugger.variables("dump items.get(2)") == {"name": '"jam"', "price": "5"}
        page = debugger.do("dump many")
        assert (len(page["variables"]), page["total"], page["more"]) == (100, 250, "dump many from 100")
        assert debugger.variables("dump many from 249") == {"[249]": "9"}
        assert "known number of elements" in debugger.refuses("dump items.get(2) from 1")

        # The call passes its breakpoint by.
        assert debugger.value("add(small, 5) + odd.substring(10).length()") == "4"
        assert debugger.value('String.format("%s %.1f %s", size, ratio, "é😀\\0".length())') == '"LARGE 0.5 4"'
        assert "IndexOutOfBoundsException" in debugger.refuses("print items.get(3)")
        error = debugger.run('print "é" + itemz')[-1]
        assert error["column"] == 7 and "itemz" in error["text"]
        assert "needs an assignment" in debugger.refuses("set small == 3")

        # Nothing in the program refers to this one.
        made = debugger.value('new Item("made", 1)').split()[0].split("@")[1]
        assert debugger.do("print System.gc()", f"print @{made}.name")["value"] == '"made"'
        debugger.do("set var small = -128", "set ratio *= 3", f"set items.get(0).price += @{made}.price",
                    "set many[1] = 5", 'set odd = "x" + many[1]', "set sales = 1 << 4", "delete 2")
        debugger.do("display sum + sales", "display odd")
        assert debugger.records[-3]["missing"]
        assert [record["value"] for record in debugger.run("next")[1:]] == ["29", '"x5"']
        assert [record["value"] for record in debugger.run("undisplay 1", "display")[1:]] == ['"x5"']
        debugger.run_to_end()
        if setup.agent == "ours":
            assert debugger.texts("output") == ["sum 13 3LARGE-1281.5\n"]


@everywhere
def test_a_call_that_blocks_times_out_and_the_thread_comes_back(setup):
    with debugging(setup, "serve", "--call-timeout", "1") as debugger:
        debugger.do(f"break {at('serve')}", "continue")
        assert "has not returned after 1" in debugger.refuses("print awaitTick()")
        assert "awaitTick" in [frame["method"] for frame in debugger.do("where")["frames"]]
        assert debugger.do("frame")["place"]["method"] == "serve"
        assert "still in a call" in debugger.refuses("print shop.Shop.greeting()")
        stop = debugger.do("continue")
        assert (stop["reason"], stop["place"]["line"]) == ("call", LINES["serve"])
        assert debugger.value("greeting()") == '"old"'
        assert debugger.stop("next") == ("serve", LINES["serve"] + 1)


@on_both_agents
def test_a_name_means_the_class_of_the_frames_loader(setup):
    with debugging(setup, "neighbours") as debugger:
        debugger.do("break Shop.greeting", "continue")
        assert debugger.value("Late.calls") == debugger.value("shop.Shop.Late.calls") == "0"


@on_both_agents
def test_without_debug_information_arguments_have_numbers(setup):
    plain = jdk("17").compile(SHOP, options=(*FOR_EVERY_JDK, "-g:source,lines"))
    with debugging(setup, "values", class_path=plain) as debugger:
        debugger.do("break Shop.add(int, int) if arg1 == 5", "continue")
        assert debugger.variables() == {"arg0": "7", "arg1": "5"}
        assert "without -g" in debugger.do("locals")["remark"]


def test_source_comes_from_a_path_a_jar_or_the_jdk(folder):
    text = SHOP.read_text().splitlines()
    with zipfile.ZipFile(folder / "sources.jar", "w") as jar:
        jar.writestr("other/Note.java", "one\r\ntwo\r\n")
    for setup in (OURS, Setup("ours", "8")):
        with debugging(setup, "values") as debugger:
            assert debugger.do(f"break {SHOP}:{LINES['body']}", "continue")["source_line"] == text[LINES["body"] - 1]
            page, following = debugger.run("list", "list")
            assert page["current_line"] == LINES["body"] == page["first_line"] + 5
            assert page["lines"] + following["lines"] == text[page["first_line"] - 1:][:20]
            assert debugger.do("list 1")["lines"] == text[:10] and "has only" in debugger.refuses("list 9999")
            assert "`directory PATH`" in debugger.refuses("list other/Note.java:1")
            assert debugger.do(f"directory {folder}/sources.jar", "list other/Note.java:1")["lines"] == ["one", "two"]
            listing = debugger.do("skip none", "step", "list")
            assert listing["path"].endswith("java/util/ArrayList.java") and "src.zip!/" in listing["path"]
            assert any("public E get(int index)" in line for line in listing["lines"])


@on_both_agents
def test_a_step_with_its_stack_and_locals_takes_four_round_trips(setup):
    with listening(setup, "values") as (_, port), SlowLink(port, 0.004) as link:
        with Debugger("--attach", f"127.0.0.1:{link.port}") as debugger:
            debugger.do(f"tbreak {at('body')}", "continue", "where", "locals")
            for line in ("loop", "body", "loop"):
                before = link.trips
                stop, _, shown = debugger.run("next", "where", "locals")
                assert stop["place"]["line"] == LINES[line] and "size 3" in shown["variables"][0]["value"]
                assert link.trips - before <= 4
