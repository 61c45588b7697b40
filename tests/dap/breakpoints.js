"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { LEDGER, lineOf, run, settings } = require("./harness");

async function valuesAtStops(session, breakpoint, expression) {
    await session.begin("loop");
    await session.breakAt([{ line: lineOf("loop"), ...breakpoint }, { line: lineOf("looped") }]);
    const values = [];
    await session.runTo("configurationDone", "breakpoint");
    for (; session.frames[0].line === lineOf("loop"); await session.runTo("continue", "breakpoint"))
        values.push(await session.evaluate(expression));
    return values;
}

run({
    async sourceBreakpointIsVerifiedWhenItsClassLoads(session) {
        const line = lineOf("loop");
        const [change] = await Promise.all([
            session.waitForEvent("breakpoint"),
            session.hitBreakpoint(session.launchArguments("loop"), { path: LEDGER, line, verified: false }),
        ]);
        assert.deepEqual([change.body.breakpoint.verified, change.body.breakpoint.line], [true, line]);
    },

    async eachBreakpointGetsItsOwnAnswer(session) {
        await session.stopAt("loop", "main");
        const [moved, beyond, unparsed, miscounted] = await session.breakAt([
            { line: lineOf("no code"), condition: " " },
            { line: 9999 },
            { line: lineOf("add"), condition: "i ==" },
            { line: lineOf("add"), hitCondition: "often" },
        ]);
        assert.deepEqual([moved.verified, moved.line], [true, lineOf("loop")]);
        for (const refused of [beyond, unparsed, miscounted])
            assert.ok(!refused.verified && refused.message, JSON.stringify(refused));
        const [unsaved] = await session.breakAt([{ line: 1 }], "/no/such/File.java");
        assert.match(unsaved.message, /there is no file/);
        assert.deepEqual((await session.runTo("continue", "breakpoint", "loop")).hitBreakpointIds, [moved.id]);
        await session.breakAt([]);
        assert.equal(await session.runToEnd(), 0);
    },

    async filesOfOneName(session) {
        const twin = `${settings.folder}/Ledger.java`;
        fs.copyFileSync(LEDGER, twin);
        await session.begin("loop");
        await session.breakAt([{ line: lineOf("loop") }]);
        await session.breakAt([], twin);
        await session.runTo("configurationDone", "breakpoint", "loop");
        assert.equal(session.printed.important, "");
        await session.breakAt([{ line: lineOf("add") }], twin);
        assert.match(session.printed.important, /knows both .* as books\/Ledger.java/);
    },

    async condition(session) {
        assert.deepEqual(await valuesAtStops(session, { condition: "i % 4 == 3" }, "i"), ["3", "7"]);
    },

    async hitCountAfterCondition(session) {
        assert.deepEqual(await valuesAtStops(session, { condition: "i > 2", hitCondition: "%3" }, "i"), ["5", "8"]);
    },

    async unchangedBreakpointKeepsItsCount(session) {
        await session.begin("loop");
        const counted = { line: lineOf("loop"), hitCondition: "5" };
        const [before] = await session.breakAt([counted, { line: lineOf("add"), condition: "i == 2" }]);
        await session.runTo("configurationDone", "breakpoint", "add");
        assert.equal((await session.breakAt([counted]))[0].id, before.id);
        await session.runTo("continue", "breakpoint", "loop");
        assert.equal(await session.evaluate("i"), "4");
    },

    async failingConditionStopsAndSaysWhy(session) {
        assert.deepEqual(await valuesAtStops(session, { condition: "100 / (i - 6) > 100" }, "i"), ["6"]);
        assert.match(session.printed.important, /zero/);
    },

    async logPoint(session) {
        const logPoint = { condition: "i >= 8", logMessage: "i is {i}, and {total + 1}" };
        assert.deepEqual(await valuesAtStops(session, logPoint, "i"), []);
        assert.equal(session.printed.console, "i is 8, and 57\ni is 9, and 73\n");
    },

    async functionBreakpoint(session) {
        await session.begin("loop");
        const breakpoints = [{ name: "Ledger.twice", condition: "value == 4" }];
        await session.setFunctionBreakpointsRequest({ breakpoints });
        await session.runTo("configurationDone", "function breakpoint", "twice");
        assert.equal((await session.locals()).value.value, "4");
        assert.equal(await session.runToEnd(), 0);
    },

    async dataBreakpointOnOneObject(session) {
        await session.stopAt("values", "values");
        const scope = await session.scope("Locals");
        const { entry } = await session.children(scope);
        await session.children(entry);
        assert.equal((await session.ask("dataBreakpointInfo", { ...scope, name: "count" })).dataId, null);
        const { dataId, canPersist } = await session.ask("dataBreakpointInfo", { ...entry, name: "cents" });
        assert.equal(canPersist, false);
        const named = await session.ask("dataBreakpointInfo", { name: "entry.cents", frameId: session.frames[0].id });
        assert.equal(named.dataId, dataId);
        const { breakpoints } = await session.ask("setDataBreakpoints", { breakpoints: [{ dataId }] });
        assert.equal(breakpoints[0].verified, true);
        assert.match((await session.runTo("continue", "data breakpoint", "raise")).text, /250.*251/);
        assert.equal(await session.runToEnd(), 0);
    },

    async dataBreakpointsNameFieldsAsJavaDoes(session) {
        await session.stopAt("values", "values");
        const frameId = session.frames[0].id;
        const find = async name => (await session.ask("dataBreakpointInfo", { name, frameId })).dataId;
        assert.match(await find("refund.note"), /^books\.Ledger\$Entry\.note \d+$/);
        assert.match(await find("((Refund) refund).note"), /^books\.Ledger\$Refund\.note \d+$/);
        assert.equal(await find("Greeter.any"), "Greeter.any");
        for (const name of ["squares.length", "entry.none", "entry.none.cents", "squares[0]", "count"])
            assert.equal(await find(name), null, name);
    },

    async aLineOfANestedClassIsPending(session) {
        await session.stopAt("values", "main");
        const [waiting] = await session.breakAt([{ line: lineOf("entry") }]);
        assert.deepEqual([waiting.verified, waiting.reason], [false, "pending"]);
        await session.runTo("continue", "breakpoint", "entry");
    },

    async dataBreakpointOnReadsOfAStaticField(session) {
        await session.stopAt("loop", "main");
        const info = await session.ask("dataBreakpointInfo", { name: "total", frameId: session.frames[0].id });
        assert.equal(info.canPersist, true);
        const breakpoints = [{ dataId: info.dataId, accessType: "read", hitCondition: "11" }];
        await session.setDataBreakpointsRequest({ breakpoints });
        await session.runTo("continue", "data breakpoint", "looped");
    },

    async exceptions(session) {
        await session.begin("fail");
        const { breakpoints } = await session.ask("setExceptionBreakpoints", {
            filters: ["uncaught", "all"],
            filterOptions: [{ filterId: "caught", condition: "UnsupportedOperationException, java.io.EOFException" }],
        });
        assert.deepEqual(breakpoints.map(each => each.reason === "failed"), [false, true, false]);
        const stop = await session.runTo("configurationDone", "exception", "caught");
        assert.deepEqual(stop.hitBreakpointIds, [breakpoints[2].id]);
        assert.equal((await session.ask("exceptionInfo", { threadId: session.threadId })).breakMode, "always");
        await session.runTo("continue", "exception", "uncaught");
        const info = await session.ask("exceptionInfo", { threadId: session.threadId });
        assert.deepEqual([info.exceptionId, info.breakMode], ["java.lang.IllegalStateException", "unhandled"]);
        assert.match(info.description, /broken \{ledger\}/);
        const { detailMessage } = await session.children(await session.scope("Exception"));
        assert.equal(detailMessage.value, '"broken {ledger}"');
        assert.equal(await session.runToEnd(), 1);
        assert.match(session.printed.stderr, /IllegalStateException/);
    },

    async noDebugIgnoresBreakpoints(session) {
        await session.begin("loop", { noDebug: true, stopOnEntry: true });
        assert.equal((await session.breakAt([{ line: lineOf("loop") }]))[0].verified, false);
        assert.equal(await session.runToEnd("configurationDone"), 0);
        assert.equal(session.printed.stdout, "total 90\n");
    },

    async linesFromZero(session) {
        await session.initializeRequest({ adapterID: "jloupe", linesStartAt1: false, columnsStartAt1: false });
        await session.launchRequest(session.launchArguments("loop"));
        assert.equal((await session.breakAt([{ line: lineOf("add") - 1 }]))[0].line, lineOf("add") - 1);
        await session.runTo("configurationDone", "breakpoint");
        assert.deepEqual([session.frames[0].line, session.frames[0].column], [lineOf("add") - 1, 0]);
        assert.equal(await session.evaluate("doubled"), "0");
    },
});
