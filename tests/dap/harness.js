// What the scenarios share: Microsoft's client on `jloupe dap`, and the program. test_scenarios.py sets SETTINGS.
"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { once } = require("node:events");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

const settings = JSON.parse(process.env.SETTINGS);
const LEDGER = `${settings.sources}/books/Ledger.java`;

function lineOf(marker, path = LEDGER) {
    const line = fs.readFileSync(path, "utf8").split("\n").findIndex(text => text.endsWith(`// ${marker}`)) + 1;
    assert.ok(line, `no line is marked ${marker}`);
    return line;
}

class Session extends DebugClient {
    constructor() {
        super(settings.jloupe, "dap", "jloupe", {}, true);
        this.defaultTimeout = 60000;
        this.printed = { stdout: "", stderr: "", console: "", important: "" };
        this.on("output", ({ body }) => this.printed[body.category] += body.output);
    }

    /** The body of the response. */
    async ask(command, args) {
        return (await this.send(command, args)).body;
    }

    launchArguments(scene, more) {
        return { ...settings.launch, args: [scene], ...more };
    }

    /** Up to where breakpoints can be set. */
    async begin(scene, more) {
        await Promise.all([this.waitForEvent("initialized"), this.launch(this.launchArguments(scene, more))]);
    }

    async breakAt(breakpoints, path = LEDGER) {
        return (await this.ask("setBreakpoints", { source: { path }, breakpoints })).breakpoints;
    }

    /** Sends a request that makes the JVM run, and checks where and why it stops. Gives the stop's body. */
    async runTo(command, reason, marker, args) {
        const [stop, stack] = await Promise.all([
            this.waitForEvent("stopped"),
            this.assertStoppedLocation(reason, marker ? { path: LEDGER, line: lineOf(marker) } : {}),
            this.send(command, { threadId: this.threadId, ...args }),
        ]);
        this.threadId = stop.body.threadId;
        this.frames = stack.body.stackFrames;
        return stop.body;
    }

    async stopAt(scene, marker, more) {
        await this.begin(scene, more);
        await this.breakAt([{ line: lineOf(marker) }]);
        await this.runTo("configurationDone", "breakpoint", marker);
    }

    /** Gives the exit code. */
    async runToEnd(command = "continue") {
        const [exited] = await Promise.all([
            this.waitForEvent("exited"),
            this.waitForEvent("terminated"),
            this.send(command, { threadId: this.threadId }),
        ]);
        return exited.body.exitCode;
    }

    async evaluate(expression, context = "watch") {
        return (await this.ask("evaluate", { expression, context, frameId: this.frames[0].id })).result;
    }

    /** By name. */
    async children(parent, page) {
        const { variables } = await this.ask("variables", { variablesReference: parent.variablesReference, ...page });
        const byName = Object.fromEntries(variables.map(variable => [variable.name, variable]));
        assert.equal(Object.keys(byName).length, variables.length, "a name is repeated");
        return byName;
    }

    async scope(name, depth = 0) {
        return (await this.ask("scopes", { frameId: this.frames[depth].id })).scopes.find(each => each.name === name);
    }

    async locals(depth) {
        return this.children(await this.scope("Locals", depth));
    }
}

/** Runs each scenario in a session of its own, and prints a line for each. */
async function run(scenarios) {
    for (const [name, scenario] of Object.entries(scenarios).filter(([name]) => name.match(settings.only))) {
        const session = new Session();
        await session.start();
        const exit = once(session._adapterProcess, "close");
        try {
            await scenario(session);
            await session.disconnectRequest();
            assert.deepEqual(await exit, [0, null]);
            console.log(`passed ${name}`);
        } catch (error) {
            console.log(`failed ${name}\n${error.stack}\n${JSON.stringify(session.printed).slice(0, 2000)}`);
            session.stopAdapter();
        }
    }
    process.stdout.write("", () => process.exit());
}

module.exports = { LEDGER, lineOf, run, settings };
