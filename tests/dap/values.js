"use strict";
const assert = require("node:assert/strict");
const { lineOf, run } = require("./harness");

const valuesOf = variables => Object.fromEntries(Object.values(variables).map(each => [each.name, each.value]));

run({
    async localsAndTheirChildren(session) {
        await session.stopAt("values", "values");
        const locals = await session.locals();
        assert.deepEqual(Object.keys(locals), "count text squares names ages entry other refund".split(" "));
        assert.deepEqual([locals.count.value, locals.count.type, locals.count.variablesReference], ["3", "int", 0]);
        assert.match(locals.text.value, /^"café \\(0|u0000) 😀"$/);
        assert.match(locals.names.value, /\["ann", "bob"\]/);
        assert.deepEqual(valuesOf(await session.children(locals.names)), { "[0]": '"ann"', "[1]": '"bob"' });
        assert.deepEqual(valuesOf(await session.children(locals.ages)), { "7": "31", "7 (at 1)": "32" });
        const fields = await session.children(locals.entry);
        assert.deepEqual(valuesOf(fields), { cents: "250", note: '"tea"' });
        assert.equal(await session.evaluate(fields.cents.evaluateName), "250");
        const refund = Object.values(await session.children(locals.refund));
        assert.deepEqual(refund.map(each => each.value).sort(), ['"hidden"', '"hiding"', "-5"]);
        for (const { evaluateName, value } of refund)
            assert.equal(await session.evaluate(evaluateName), value);
        const statics = await session.children(await session.scope("Statics"));
        assert.deepEqual(valuesOf(statics), { total: "0", spinning: "true" });
        assert.equal(await session.evaluate(statics.spinning.evaluateName), "true");
        assert.equal((await session.locals(1)).scene.value, '"values"');
    },

    async framesOutlastACallThatTimesOut(session) {
        await session.stopAt("values", "values", { callTimeout: 1000 });
        const scope = await session.scope("Locals");
        await session.children(scope);
        await assert.rejects(session.evaluate("stall(9)"), /has not returned/);
        assert.equal(await session.evaluate("count", "hover"), "3");
        await session.ask("setVariable", { ...scope, name: "count", value: "55" });
        assert.equal((await session.children(scope)).count.value, "55");
        await session.evaluate("spinning = false");
        await session.runTo("continue", "pause", "values");
        await session.runToEnd();
        assert.match(session.printed.stdout, /^55 /);
    },

    async collectionsChangeAfterTheyAreListed(session) {
        await session.stopAt("edit", "edit");
        const { prices, full, linked, shared } = await session.locals();
        for (const each of [prices, full, linked, shared])
            await session.children(each);
        for (const change of ['prices.remove("b")', "full.add(4)", "linked.add(0, 0)"])
            await session.evaluate(change, "repl");
        const set = (parent, name) => session.ask("setVariable", { ...parent, name, value: "100" });
        await assert.rejects(set(prices, '"b"'), /has changed/);
        assert.deepEqual(Object.keys(await session.children(prices)), ['"a"', '"c"']);
        await set(prices, '"c"');
        await set(full, "[0]");
        await set(linked, "[1]");
        await assert.rejects(set(shared, "[0]"), /call a method/);
        assert.equal(Object.keys(await session.children(full)).length, 4);
        await session.evaluate("shared.clear()", "repl");
        assert.deepEqual(await session.children(shared), {});
        await session.runToEnd();
        assert.equal(session.printed.stdout, "{a=1, c=100} [100, 2, 3, 4] [0, 100, 2, 3] [1, 2, 3]\n");
    },

    async pagedElements(session) {
        await session.stopAt("values", "values");
        const { squares } = await session.locals();
        assert.equal(squares.indexedVariables, 25000);
        assert.deepEqual(await session.children(squares, { filter: "named" }), {});
        const page = await session.children(squares, { filter: "indexed", start: 24998, count: 50 });
        assert.deepEqual(valuesOf(page), { "[24998]": `${24998 ** 2}`, "[24999]": `${24999 ** 2}` });
        assert.deepEqual(await session.children(squares, { start: 30000, count: 5 }), {});

        const ranges = await session.children(squares);
        assert.deepEqual(Object.keys(ranges), ["[0..9999]", "[10000..19999]", "[20000..24999]"]);
        const elements = await session.children((await session.children(ranges["[20000..24999]"]))["[20100..20199]"]);
        assert.equal(Object.keys(elements).length, 100);
        assert.equal(elements["[20150]"].value, `${20150 ** 2}`);
        assert.equal(elements["[20150]"].evaluateName, "squares[20150]");
    },

    async fieldsOfTheProgramsOwnCollection(session) {
        await session.stopAt("values", "values");
        await session.evaluate("(names = new books.Ledger.Names()).add(text)");
        const { names } = await session.locals();
        assert.deepEqual(Object.keys(await session.children(names)), ["lookups", "[0]"]);
        assert.deepEqual(valuesOf(await session.children(names, { filter: "named" })), { lookups: "4" });
    },

    async setVariables(session) {
        await session.stopAt("values", "values");
        const scope = await session.scope("Locals");
        const { entry, squares, names, ages } = await session.children(scope);
        const set = async (parent, name, value) => {
            await session.children(parent, { count: 9 });
            return (await session.ask("setVariable", { ...parent, name, value })).value;
        };
        assert.equal(await set(scope, "count", "count * 5"), "15");
        assert.equal(await set(entry, "cents", "count"), "15");
        assert.equal(await set(squares, "[2]", "-1"), "-1");
        assert.equal(await set(names, "[0]", '"eve"'), '"eve"');
        await assert.rejects(set(scope, "count", '"text"'), /int/);
        await assert.rejects(set(scope, "absent", "1"), /not among/);
        await session.children(ages, { start: 1, count: 1 });
        await assert.rejects(set(ages, "7", "0"), /several members/);
        const args = { expression: "count", value: "count + 1", frameId: session.frames[0].id };
        assert.equal((await session.ask("setExpression", args)).value, "16");
        await session.runToEnd();
        assert.equal(session.printed.stdout, "16 16 -1 [eve, bob]\n");
    },

    async evaluate(session) {
        await session.stopAt("values", "values", { callTimeout: 60000 });
        const { entry } = await session.locals();
        assert.equal(await session.evaluate('names.get(1) + twice(count) + "!"'), '"bob6!"');
        assert.equal((await session.children(entry)).cents.value, "250");
        assert.equal(await session.evaluate("entry.note", "hover"), '"tea"');
        await assert.rejects(session.evaluate("count = 9", "hover"));
        await assert.rejects(session.evaluate("shout(1)", "hover"));
        assert.equal(await session.evaluate("count"), "3");
        await assert.rejects(session.evaluate('"😀é" + nothing'), /column 9: .*nothing/);
        assert.equal((await session.ask("evaluate", { expression: "Integer.MAX_VALUE + 1" })).result, "-2147483648");
        const made = await session.ask("evaluate", { expression: "new int[] {4, 5}", frameId: session.frames[0].id });
        assert.deepEqual(valuesOf(await session.children(made)), { "[0]": "4", "[1]": "5" });

        // More than a pipe holds, with characters that lie across its reads.
        assert.equal(await session.evaluate("shout(5000)", "repl"), "5000");
        assert.equal(session.printed.stdout, Array.from({ length: 5000 }, (_, i) => `€€€€€€€ ${i}\n`).join(""));
    },

    async callThatBlocksTimesOut(session) {
        await session.stopAt("values", "values", { callTimeout: 200 });
        await assert.rejects(session.evaluate("block()", "repl"), /block.*(not return|timed out)|timed out/);
        assert.ok((await session.ask("threads")).threads.length);
    },

    async completions(session) {
        await session.stopAt("values", "values");
        const complete = async (text, column) =>
            (await session.ask("completions", { text, column, frameId: session.frames[0].id })).targets;
        assert.deepEqual(await complete("squ", 4), [{ label: "squares" }]);
        assert.deepEqual(await complete('"😀" + entry.ce + 1', 16), [{ label: "cents" }]);
    },

    async referencesEndWithTheirStop(session) {
        await session.stopAt("values", "values");
        const [frame, { entry }] = [session.frames[0], await session.locals()];
        await session.runTo("next", "step", "raise");
        await session.locals();
        await assert.rejects(session.children(entry), /not of this stop/);
        await assert.rejects(session.scopesRequest({ frameId: frame.id }), /not of this stop/);
    },

    async pagedStack(session) {
        await session.begin("descend");
        await session.breakAt([{ line: lineOf("bottom"), condition: "depth == 0" }]);
        await session.runTo("configurationDone", "breakpoint", "bottom");
        assert.equal(session.frames.length, 202);
        const page = await session.ask("stackTrace", { threadId: session.threadId, startFrame: 199, levels: 20 });
        assert.equal(page.totalFrames, 202);
        assert.deepEqual(page.stackFrames.map(each => each.name), ["Ledger.descend", "Ledger.descend", "Ledger.main"]);
        session.frames = page.stackFrames;
        assert.equal(await session.evaluate("depth"), "199");
        const beyond = await session.ask("stackTrace", { threadId: session.threadId, startFrame: 500 });
        assert.deepEqual(beyond.stackFrames, []);
    },
});
