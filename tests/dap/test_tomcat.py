"""A real program from end to end: a servlet in embedded Tomcat, on virtual threads."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

from support import ledger, tomcat
from support.agent import launcher
from support.cli import JLOUPE
from support.dap import Adapter
from support.jdks import jdk
from support.processes import spawn


def line_of(marker):
    return ledger.line_of(marker, tomcat.SOURCE)


def command():
    return [*launcher(jdk("25")), *tomcat.arguments(jdk("25"))]


def test_in_an_editor(folder):
    with ThreadPoolExecutor() as browser, Adapter() as adapter:
        adapter.ask("launch", command=command(), cwd=folder)
        adapter.ask("setBreakpoints", source={"path": tomcat.SOURCE}, breakpoints=[
            {"line": line_of("ordered"), "condition": 'order.item().equals("cake")'},
            {"line": line_of("priced"), "logMessage": "{order.quantity} for {total}"},
        ])
        adapter.ask("configurationDone")
        assert tomcat.get_price(folder, "tea", 2) == "500"

        price = browser.submit(tomcat.get_price, folder, "cake", 3)
        frames = adapter.stopped("breakpoint")
        assert frames[0]["name"] == "Shop$Prices.doGet" and "HttpServlet.service" in frames[1]["name"]
        (name,) = [thread["name"] for thread in adapter.ask("threads")["threads"] if thread["id"] == adapter.thread]
        assert re.fullmatch(r"http-nio-.* \(virtual #\d+\)", name)
        assert re.search(r'Order.*item ?= ?"cake", quantity ?= ?3', adapter.locals(frames[0])["order"])
        asked = adapter.ask("evaluate", expression="request.getQueryString()", frameId=frames[0]["id"])
        assert asked["result"] == '"item=cake&quantity=3"'

        for request, line in (("stepIn", "price"), ("stepOut", "ordered"), ("next", "priced")):
            adapter.ask(request, threadId=adapter.thread)
            frames = adapter.stopped("step")
            assert frames[0]["line"] == line_of(line)
        adapter.ask("setExpression", expression="total", value="total / 2", frameId=frames[0]["id"])
        adapter.ask("continue", threadId=adapter.thread)
        assert price.result() == "600"
        assert adapter.printed["console"].startswith("2 for 500\n")
        adapter.ask("disconnect")


def test_in_a_terminal(folder):
    script = [f'break Shop.java:{line_of("ordered")} if order.quantity > 2', "continue", "where", "print order",
              "print request.getQueryString()", "threads", "next", "set total = total / 2",
              "break Shop.Prices.price", "continue", "print order.item", "quit"]
    arguments = [JLOUPE, "debug", "--source-path", tomcat.SOURCE.parent, "--", *command()]
    with ThreadPoolExecutor() as browser:
        with spawn(arguments, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as debugger:
            prices = browser.submit(lambda: [tomcat.get_price(folder, "tea", 2), tomcat.get_price(folder, "cake", 3)])
            prices.add_done_callback(lambda _: browser.submit(tomcat.get_price, folder, "last"))
            try:
                said = debugger.communicate("\n".join(script) + "\n", timeout=150)[0]
            finally:
                debugger.kill()
        assert debugger.returncode == 0, said
        assert prices.result() == ["500", "600"]
    for expected in ("price(order);", "CoyoteAdapter.service", '"item=cake&quantity=3"', "virtual", '"last"'):
        assert expected in said
