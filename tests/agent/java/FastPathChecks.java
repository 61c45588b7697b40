import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;

/** The corners of the fast paths and of standby that a comparison with the JDK's agent does not reach. */
public final class FastPathChecks {
    static void same(Object expected, Object actual) {
        Session.same(expected, actual);
    }

    static Session standby(String scenario) throws Exception {
        return new Session(Session.OURS, scenario, ",standby=y");
    }

    public static void watchForOneThreadSurvivesAnothersNativeWrite() throws Exception {
        for (String options : new String[] {"", ",fast=n"}) {
            try (Session s = new Session(Session.OURS, "foreignWrite", options)) {
                WatchpointRequest watch =
                    s.requests.createModificationWatchpointRequest(s.load("Program$Shape").fieldByName("size"));
                watch.addThreadFilter(s.worker);
                watch.enable();
                ModificationWatchpointEvent write = s.resumeTo(ModificationWatchpointEvent.class);
                same("bump 1 2",
                    write.location().method().name() + " " + write.valueCurrent() + " " + write.valueToBe());
                s.resumeTo(VMDeathEvent.class);
                same(0, s.process.waitFor());
            }
        }
    }

    static Session misled() throws Exception {
        String natives = System.getProperty("launcher").replaceAll("(?s).*-Dnatives=([^\n]*).*", "$1");
        return new Session(Session.OURS, "returns", "", "-agentpath:" + natives);
    }

    static void expectWarning(Session s) throws Exception {
        same("jloupe: this JVM's frames are not laid out as expected; some requests will run slower",
            s.output.poll(Session.PATIENCE_SECONDS, java.util.concurrent.TimeUnit.SECONDS));
    }

    public static void exitIsReportedWhenTheFrameCannotBeRead() throws Exception {
        try (Session s = misled()) {
            MethodExitRequest exit = s.requests.createMethodExitRequest();
            exit.addClassFilter("Subject");
            exit.enable();
            String seen = "";
            while (!seen.contains("giveString")) {
                MethodExitEvent event = s.resumeTo(MethodExitEvent.class);
                if (event.thread().equals(s.worker)) seen += event.method().name() + "=" + event.returnValue() + " ";
            }
            same(
                "ready=<void value> giveVoid=<void value> giveBoolean=false giveByte=0 giveChar=0 giveShort=0 giveInt=0 "
                    + "giveLong=0 giveFloat=0.0 giveDouble=0.0 giveString=\"0\" ",
                seen);
            expectWarning(s);
        }
    }

    public static void writeIsReportedWhenTheFrameCannotBeRead() throws Exception {
        try (Session s = misled()) {
            s.requests.createModificationWatchpointRequest(s.load("Subject").fieldByName("progress")).enable();
            ModificationWatchpointEvent write = s.resumeTo(ModificationWatchpointEvent.class);
            same("giveVoid 0 1",
                write.location().method().name() + " " + write.valueCurrent() + " " + write.valueToBe());
            expectWarning(s);
            s.resumeTo(VMDeathEvent.class);
        }
    }

    public static void exitsOfOldAndNewCodeAfterASwap() throws Exception {
        try (Session s = new Session("calls")) {
            MethodExitRequest exit = s.requests.createMethodExitRequest();
            exit.addClassFilter(s.load("Swapped"));
            exit.enable();
            s.runTo("Swapped", "inner");
            s.swap("Swapped", "version-1", "version-2");
            MethodExitEvent old = s.resumeTo(MethodExitEvent.class);
            same(true, old.method().isObsolete());
            same("outer", s.resumeTo(MethodExitEvent.class).method().name());
        }
    }

    public static void oldCodeIsSteppedByInstruction() throws Exception {
        try (Session s = new Session("calls")) {
            s.load("Swapped");
            s.runTo("Swapped", "inner");
            s.swap("Swapped", "version-1", "version-2");
            same(3L, s.step(StepRequest.STEP_OVER).codeIndex());
        }
    }

    public static void sitesArePlantedAgainAfterASwap() throws Exception {
        try (Session s = new Session("parkThenCalls")) {
            MethodEntryRequest entry = s.requests.createMethodEntryRequest();
            entry.addClassFilter(s.load("Swapped"));
            entry.enable();
            s.swap("Swapped", "version-1", "version-2");
            s.vm.resume();
            // Time for the plain event, which covers the swap, to go off again.
            Thread.sleep(150);
            s.finish();
            same("outer", s.expect(MethodEntryEvent.class).method().name());
            same("inner", s.resumeTo(MethodEntryEvent.class).method().name());
        }
    }

    public static void stepOverACallThatAnotherThreadKeepsMaking() throws Exception {
        for (String options : new String[] {"", ",standby=y"}) {
            try (Session s = new Session(Session.OURS, "sharedCall", options)) {
                BreakpointRequest stop = s.requests.createBreakpointRequest(s.method("Subject", "shared").location());
                stop.addThreadFilter(s.worker);
                stop.enable();
                int line = s.resumeTo(BreakpointEvent.class).location().lineNumber();
                s.requests.deleteEventRequest(stop);
                s.requestStep(StepRequest.STEP_OVER).enable();
                s.vm.resume();
                Thread.sleep(150);
                s.finish();
                StepEvent end = s.expect(StepEvent.class);
                same(s.worker, end.thread());
                same(line + 1, end.location().lineNumber());
            }
        }
    }

    public static void eventsSurviveAnotherAgentsRetransformation() throws Exception {
        try (Session s = new Session("retransformed")) {
            MethodEntryRequest entry = s.requests.createMethodEntryRequest();
            entry.addClassFilter(s.load("Swapped"));
            entry.enable();
            s.requests.createModificationWatchpointRequest(s.type("Subject").fieldByName("progress")).enable();
            same("outer", s.resumeTo(MethodEntryEvent.class).method().name());
            same("inner", s.resumeTo(MethodEntryEvent.class).method().name());
            same("1", s.resumeTo(ModificationWatchpointEvent.class).valueToBe().toString());
        }
    }

    /** The VM compiles nothing for a thread that an event keeps interpreted. */
    public static void otherCodeIsCompiledMeanwhile() throws Exception {
        try (Session s = new Session(Session.OURS, "spin", "", "-XX:+PrintCompilation", "-XX:CompileCommand=quiet",
                 "-XX:CompileCommand=compileonly,Subject::spinning")) {
            ReferenceType shape = s.load("Program$Shape");
            s.runTo("Subject", "spin");
            MethodEntryRequest entry = s.requests.createMethodEntryRequest();
            MethodExitRequest exit = s.requests.createMethodExitRequest();
            entry.addClassFilter("Program$S*");
            exit.addClassFilter(shape);
            entry.enable();
            exit.enable();
            s.requests.createAccessWatchpointRequest(shape.fieldByName("size")).enable();
            s.requests.createModificationWatchpointRequest(shape.fieldByName("total")).enable();
            s.requestStep(StepRequest.STEP_OVER).enable();
            s.vm.resume();
            Session.eventually(() -> s.output.stream().anyMatch(line -> line.contains("Subject::spinning")));
            s.finish();
            same("spin", s.expect(StepEvent.class).location().method().name());
        }
    }

    public static void standbyReportsCreationAndUncaught() throws Exception {
        try (Session s = standby("throws")) {
            s.requests.createExceptionRequest(s.load("java.lang.IllegalStateException"), true, false).enable();
            s.requests.createExceptionRequest(null, false, true).enable();
            ExceptionEvent made = s.resumeTo(ExceptionEvent.class);
            same("fail", made.location().method().name());
            same(made.location(), made.catchLocation());
            ExceptionEvent uncaught = s.resumeTo(ExceptionEvent.class);
            same("java.lang.UnsupportedOperationException", uncaught.exception().type().name());
            same("dispatchUncaughtException", uncaught.location().method().name());
            same(null, uncaught.catchLocation());
        }
    }

    public static void standbyStillDebugs() throws Exception {
        try (Session s = standby("calls")) {
            Session.refused(UnsupportedOperationException.class, () -> {
                s.requests.createMethodExitRequest().enable();
                return null;
            });
            s.load("Swapped");
            s.runTo("Swapped", "inner");
            same("[8]", s.worker.frame(0).getArgumentValues().toString());
            s.worker.popFrames(s.worker.frame(0));
            s.swap("Swapped", "version-1", "version-2");
            same("\"version-2 1\"", s.call("Swapped", "inner", s.vm.mirrorOf(1)).toString());
            MethodExitRequest exit = s.requests.createMethodExitRequest();
            exit.addClassFilter("Swapped");
            exit.enable();
            same("\"version-2 8\"", s.resumeTo(MethodExitEvent.class).returnValue().toString());
        }
    }
}
