import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;

/** The JDK's agent is the oracle: both must give the same answers and the same events. */
public final class SamenessChecks {
    static final int FIRST_SEED = Integer.getInteger("firstSeed"), SEEDS = Integer.getInteger("seeds");

    static void compare(String what, List<String> expected, List<String> actual) {
        int at = 0;
        while (at < expected.size() && at < actual.size() && expected.get(at).equals(actual.get(at))) at++;
        Session.check(at == expected.size() && at == actual.size(),
            what + " differs after\n  " + String.join("\n  ", expected.subList(Math.max(0, at - 12), at))
                + "\nJDK's: " + expected.subList(at, Math.min(at + 3, expected.size()))
                + "\nours:  " + actual.subList(at, Math.min(at + 3, actual.size())));
    }

    static List<String> trace(String agent, String options, int seed, boolean stepsOnly) throws Exception {
        try (Session session = new Session(agent, "program", options, "-Xmn64m")) {
            return new Mix(session, seed, stepsOnly).run();
        }
    }

    /** HotSpot hides a static initializer from a thread that was single-stepping, as one in standby may have been. */
    static List<String> beforeStepIntoAtPrepare(List<String> trace) {
        for (int i = 1; i < trace.size(); i++) {
            if (trace.get(i - 1).contains(" prepare ") && trace.get(i).matches("\\+ \\d+:step \\S+ 1"))
                return trace.subList(0, i);
        }
        return trace;
    }

    static void compareMixes(boolean stepsOnly, String... variants) throws Exception {
        List<String> differences = new ArrayList<>();
        int lines = 0;
        for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            List<String> expected = trace(Session.STOCK, "", seed, stepsOnly);
            lines += expected.size();
            for (String options : variants) {
                try {
                    List<String> actual = trace(Session.OURS, ",debugsystem=y" + options, seed, stepsOnly);
                    boolean isStandby = options.contains("standby");
                    compare("seed " + seed + options, isStandby ? beforeStepIntoAtPrepare(expected) : expected,
                        isStandby ? beforeStepIntoAtPrepare(actual) : actual);
                } catch (AssertionError e) {
                    differences.add(e.getMessage());
                }
            }
        }
        Session.check(differences.isEmpty(), String.join("\n", differences));
        Session.check(lines > 10 * SEEDS, "only " + lines + " lines were compared");
    }

    public static void requestMixes() throws Exception {
        compareMixes(false, "", ",fast=n");
    }

    public static void stepMixes() throws Exception {
        compareMixes(true, "", ",standby=y");
    }

    static List<String> probeThreadsAndUnloading(String agent) throws Exception {
        List<String> facts = new ArrayList<>();
        try (Session s = new Session(agent, "notAlive", "")) {
            s.runTo("Subject", "leaf");
            for (Value each : ((ArrayReference) s.get("kept")).getValues()) {
                ThreadReference thread = (ThreadReference) each;
                StepRequest step = s.requests.createStepRequest(thread, StepRequest.STEP_MIN, StepRequest.STEP_INTO);
                Session.refused(IllegalThreadStateException.class, () -> {
                    step.enable();
                    return null;
                });
                thread.suspend();
                facts.add(thread.status() + " " + thread.suspendCount());
            }
            ClassUnloadRequest unload = s.requests.createClassUnloadRequest();
            unload.addClassFilter("Swapped");
            unload.enable();
            s.vm.resume();
            facts.add("policy " + s.next().suspendPolicy() + ", count " + s.worker.suspendCount());
        }
        return facts;
    }

    public static void threadsThatAreNotAliveAndClassUnloading() throws Exception {
        compare("the list", probeThreadsAndUnloading(Session.STOCK), probeThreadsAndUnloading(Session.OURS));
    }

    /** The program waits for each class to be unloaded. Each new request starts on the fast path. */
    public static void watchpointsLetClassesUnload() throws Exception {
        try (Session s = new Session("throwaways")) {
            Field count = s.load("Throwaways").fieldByName("count");
            s.breakAt("Subject", "leaf");
            for (int writes = 0; writes < 3; writes++) {
                WatchpointRequest watch = s.requests.createModificationWatchpointRequest(count);
                watch.enable();
                if (writes > 0)
                    Session.same("" + writes, s.resumeTo(ModificationWatchpointEvent.class).valueToBe().toString());
                s.resumeTo(BreakpointEvent.class);
                s.requests.deleteEventRequest(watch);
            }
        }
    }

    static void surveyType(ReferenceType type, List<Object> facts) throws Exception {
        Collections.addAll(facts, type.signature(), type.genericSignature(), type.modifiers(), type.sourceName(),
            type.majorVersion(), type.isInitialized(), Arrays.hashCode(type.constantPool()),
            type.classObject().reflectedType().name(), Mix.show(type.classLoader()));
        type.nestedTypes()
            .stream()
            .map(ReferenceType::name)
            .filter(name -> name.startsWith("Program$S"))
            .sorted()
            .forEach(facts::add);
        if (type instanceof ClassType)
            Collections.addAll(facts, ((ClassType) type).superclass().name(), ((ClassType) type).interfaces().size());
        for (Field field : type.fields())
            Collections.addAll(facts, field, field.genericSignature(), field.modifiers(),
                field.isStatic() ? Mix.show(type.getValue(field)) : "");
        for (Method method : type.methods()) {
            Collections.addAll(facts, method, method.modifiers(), method.isSynthetic(), method.isObsolete(),
                Arrays.hashCode(method.bytecodes()), method.allLineLocations());
            if (!method.isNative() && !method.isAbstract() && type.name().startsWith("Program"))
                facts.add(method.variables());
        }
    }

    static void surveyThread(ThreadReference thread, List<Object> facts) throws Exception {
        Collections.addAll(facts, thread.name(), thread.status(), thread.isSuspended(), thread.suspendCount(),
            thread.threadGroup().name(), thread.frameCount(), thread.currentContendedMonitor());
        for (MonitorInfo owned : thread.ownedMonitorsAndFrames())
            Collections.addAll(facts, Mix.show(owned.monitor()), owned.stackDepth(), owned.monitor().entryCount(),
                owned.monitor().waitingThreads());
        for (StackFrame frame : thread.frames(0, 3)) {
            Collections.addAll(facts, Mix.show(frame.location()), Mix.show(frame.thisObject()));
            for (LocalVariable variable : frame.visibleVariables())
                facts.add(variable.name() + "=" + Mix.show(frame.getValue(variable)));
        }
    }

    static void surveyValues(Session s, List<Object> facts) throws Exception {
        StackFrame top = s.worker.frame(0);
        top.setValue(top.visibleVariableByName("grams"), s.vm.mirrorOf(-6L));
        ObjectReference shape = top.thisObject();
        ReferenceType type = shape.referenceType();
        ArrayReference shapes = ((ArrayType) s.vm.classesByName("java.lang.Object[]").get(0)).newInstance(3);
        shapes.disableCollection();
        shapes.setValue(1, shape);
        shape.setValue(type.fieldByName("letter"), s.vm.mirrorOf('\u20ac'));
        for (Field field : type.fields()) facts.add(Mix.show(shape.getValue(field)));
        shapes.getValues().forEach(value -> facts.add(Mix.show(value)));
        Collections.addAll(facts, top.getArgumentValues(), type.instances(0).size(),
            s.vm.instanceCounts(Arrays.asList(type))[0], shape.referringObjects(0).equals(Arrays.asList(shapes)));
        ArrayReference longs = ((ArrayType) s.vm.classesByName("long[]").get(0)).newInstance(3);
        longs.setValues(1, Arrays.asList(s.vm.mirrorOf(1L << 40), s.vm.mirrorOf(-2L)), 0, 2);
        facts.add(longs.getValues());
    }

    static List<String> survey(String agent) throws Exception {
        List<Object> facts = new ArrayList<>();
        try (Session s = new Session(agent, "program", "")) {
            s.load("Program$Shape");
            s.runTo("Program$Shape", "weigh");
            for (java.lang.reflect.Method question : VirtualMachine.class.getMethods())
                if (question.getName().matches("can[A-Z].*|name|version"))
                    facts.add(question.getName() + "=" + question.invoke(s.vm));
            PathSearchingVirtualMachine paths = (PathSearchingVirtualMachine) s.vm;
            Collections.addAll(facts, paths.classPath(), paths.bootClassPath(), paths.baseDirectory(),
                s.vm.topLevelThreadGroups().get(0).name());
            s.vm.allThreads()
                .stream()
                .map(ThreadReference::name)
                .filter(name -> !name.contains("Pool"))
                .sorted()
                .forEach(facts::add);
            for (String name : new String[] {"Program", "Program$Shape", "Program$Limits", "java.util.HashMap"})
                surveyType(s.vm.classesByName(name).get(0), facts);
            if (!System.getProperty("java.version").startsWith("1.")) {
                Object module = ReferenceType.class.getMethod("module").invoke(s.type("java.lang.String"));
                Collections.addAll(facts, Class.forName("com.sun.jdi.ModuleReference").getMethod("name").invoke(module),
                    ((List<?>) VirtualMachine.class.getMethod("allModules").invoke(s.vm)).contains(module));
            }
            surveyThread(s.worker, facts);
            surveyValues(s, facts);
            List<String> lines = new ArrayList<>();
            facts.forEach(fact -> lines.add(String.valueOf(fact)));
            return lines;
        }
    }

    public static void answers() throws Exception {
        compare("the survey", survey(Session.STOCK), survey(Session.OURS));
    }
}
