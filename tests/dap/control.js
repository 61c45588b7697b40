"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { lineOf, run, settings } = require("./harness");

async function beginSpinning(session) {
    await session.begin("spin");
    await Promise.all([session.assertOutput("stdout", "READY\n"), session.configurationDoneRequest()]);
}

run({
    async stepping(session) {
        await session.begin("loop", { stopOnEntry: true });
        await session.runTo("configurationDone", "entry", "main");
        await session.breakAt([{ line: lineOf("loop") }]);
        await session.runTo("continue", "breakpoint", "loop");
        await session.breakAt([]);
        await session.runTo("stepIn", "step", "twice");
        await session.runTo("stepOut", "step", "loop");
        assert.equal(session.printed.console, "Returned 0\n");
        await session.runTo("next", "step", "add");
        await session.runTo("next", "step", "add", { granularity: "instruction" });
        assert.equal(await session.runToEnd(), 0);
    },

    async steppingIntoTheJdk(session) {
        await session.stopAt("loop", "main", { skipClasses: [] });
        await session.runTo("next", "step");
        await session.runTo("stepIn", "step");
        assert.match(session.frames[0].name, /String\.equals/);
    },

    async restartFrame(session) {
        await session.begin("loop");
        await session.breakAt([{ line: lineOf("twice"), condition: "value == 3" }]);
        await session.runTo("configurationDone", "breakpoint", "twice");
        await session.breakAt([]);
        assert.equal(session.frames[2].canRestart, false);
        await assert.rejects(session.restartFrameRequest({ frameId: session.frames[2].id }));
        await session.runTo("restartFrame", "restart", null, { frameId: session.frames[1].id });
        assert.deepEqual(session.frames.map(each => each.name), ["Ledger.loop", "Ledger.main"]);
        await session.runToEnd();
        assert.equal(session.printed.stdout, "total 96\n");
    },

    async pause(session) {
        await beginSpinning(session);
        const { threads } = await session.ask("threads");
        session.threadId = threads.find(thread => thread.name === "main").id;
        await assert.rejects(session.stackTraceRequest({ threadId: session.threadId }), /pause it first/);
        const stop = await session.runTo("pause", "pause");
        assert.ok(stop.allThreadsStopped);
        assert.equal(session.frames.at(-1).name, "Ledger.main");
        const other = threads.find(thread => thread.name === "Finalizer").id;
        const { stackFrames } = await session.ask("stackTrace", { threadId: other });
        assert.match(stackFrames.at(-1).name, /Finalizer.*\.run/);
        await session.evaluate("books.Ledger.spinning = false");
        assert.equal(await session.runToEnd(), 0);
    },

    async breakpointsChangeWhileALogPointIsBusy(session) {
        await beginSpinning(session);
        await Promise.all([
            session.assertOutput("console", "tick\ntick\n"),
            session.breakAt([{ line: lineOf("spin"), logMessage: "tick" }]),
        ]);
        await Promise.all([
            session.assertStoppedLocation("breakpoint", { line: lineOf("spin") }),
            session.breakAt([{ line: lineOf("spin") }]),
        ]);
    },

    async terminateRunsShutdownHooks(session) {
        await session.stopAt("spin", "spin");
        assert.equal(await session.runToEnd("terminate"), 143);
        assert.equal(session.printed.stdout, "READY\nhook\n");
        assert.deepEqual((await session.ask("threads")).threads, []);
        await assert.rejects(session.continueRequest({ threadId: session.threadId }), /the JVM is gone/);
    },

    async terminateEndsAStep(session) {
        await session.stopAt("linger", "linger");
        await session.nextRequest({ threadId: session.threadId });
        assert.equal(await session.runToEnd("terminate"), 143);
        assert.equal(session.printed.stdout, "hook\n");
    },

    async sourcesOfTheJdk(session) {
        await session.stopAt("fail", "main");
        const breakpoints = [{ name: "java.lang.NumberFormatException.forInputString" }];
        await session.setFunctionBreakpointsRequest({ breakpoints });
        await session.runTo("continue", "function breakpoint");
        const { source, line } = session.frames[1];
        if (!settings.hasJdkSources) {
            // Debian's JDKs come without them, and the frame is shown all the same.
            assert.match(session.frames[1].name, /parseInt/);
            assert.equal(source, undefined);
            return;
        }
        assert.deepEqual([source.name, source.origin.endsWith("/src.zip")], ["Integer.java", true]);
        const { content } = await session.ask("source", { source, sourceReference: source.sourceReference });
        assert.match(content.split("\n")[line - 1], /NumberFormatException\.for/);
        const answer = await session.ask("setBreakpoints", { source, breakpoints: [{ line }] });
        assert.deepEqual([answer.breakpoints[0].verified, answer.breakpoints[0].line], [true, line]);
    },

    async hotSwap(session) {
        const [greeter, classes] = [`${settings.sources}/books/Greeter.java`, `${settings.folder}/classes`];
        fs.cpSync(settings.launch.classPaths[0], classes, { recursive: true });
        await session.begin("greet", { classPaths: ["classes"], cwd: settings.folder });
        await session.breakAt([{ line: lineOf("greet", greeter), hitCondition: "2" }], greeter);
        await session.runTo("configurationDone", "breakpoint");
        await session.breakAt([], greeter);
        await session.evaluate("/redefine", "repl");
        assert.deepEqual((await session.ask("redefineClasses")).changedClasses, []);

        fs.writeFileSync(`${classes}/books/Greeter.class`, "half written");
        await assert.rejects(session.ask("redefineClasses"), /Greeter/);
        fs.copyFileSync(`${settings.changed}/books/Greeter.class`, `${classes}/books/Greeter.class`);
        assert.equal(await session.evaluate("/redefine", "repl"), 
            "Redefined books.Greeter. books.Greeter.greet goes on in its old code. " +
                "Restart Frame would make that call again in the new code, and undo nothing that it has changed");
        const { changedClasses } = await session.ask("redefineClasses", { paths: ["classes/books/Greeter.class"] });
        assert.deepEqual(changedClasses, ["books.Greeter"]);
        const [top] = (await session.ask("stackTrace", { threadId: session.threadId })).stackFrames;
        assert.match(top.name, /\(replaced\)$/);
        await session.runTo("restartFrame", "restart", null, { frameId: top.id });
        await session.runToEnd();
        assert.equal(session.printed.stdout, "hello, goodbye\n");
    },
});
