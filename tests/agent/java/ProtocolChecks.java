import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;
import java.util.stream.Collectors;

/** The protocol's rules, through JDI. */
public final class ProtocolChecks {
    static void same(Object expected, Object actual) {
        Session.same(expected, actual);
    }

    static String text(Value value) {
        return ((StringReference) value).value();
    }

    public static void suspendCountsNestAndDetachingReleasesAll() throws Exception {
        try (Session s = new Session("spin")) {
            s.vm.suspend();
            s.worker.suspend();
            same(3, s.worker.suspendCount());
            s.vm.resume();
            s.vm.resume();
            same(1, s.worker.suspendCount());
            Thread.sleep(20);
            same(0L, s.progress());
            s.vm.suspend();
            s.breakAt("Subject", "spinning");
            s.vm.dispose();
            s.attach();
            Session.eventually(() -> s.progress() > 0);
            s.finish();
            s.line("spun 0");
            s.expect(VMDeathEvent.class);
            same(0, s.process.waitFor());
        }
    }

    public static void eventsAtOnePlaceComeTogether() throws Exception {
        try (Session s = new Session("calls")) {
            s.load("Swapped");
            s.runTo("Swapped", "outer");
            MethodEntryRequest entry = s.requests.createMethodEntryRequest();
            entry.addClassFilter("Swapped");
            entry.enable();
            s.breakAt("Swapped", "inner");
            s.breakAt("Swapped", "inner");
            s.requestStep(StepRequest.STEP_INTO).enable();
            s.vm.resume();
            same("MethodEntry Step Breakpoint Breakpoint",
                s.next().stream().map(e -> e.toString().replaceAll("Event@.*", "")).collect(Collectors.joining(" ")));
            same(1, s.worker.suspendCount());
        }
    }

    public static void invocationsOfEveryKind() throws Exception {
        try (Session s = new Session("spin")) {
            VirtualMachine vm = s.vm;
            String odd = "a\0\u00e9\ud83d\ude00";
            same("true -2 c -3 -4 5000000000 1.5 -2.25 " + odd,
                text(s.call("Subject", "describe", vm.mirrorOf(true), vm.mirrorOf((byte) -2), vm.mirrorOf('c'),
                    vm.mirrorOf((short) -3), vm.mirrorOf(-4), vm.mirrorOf(5_000_000_000L), vm.mirrorOf(1.5f),
                    vm.mirrorOf(-2.25), vm.mirrorOf(odd))));
            same(odd, text(vm.mirrorOf(odd)));
            ClassType circle = s.load("Program$Circle"), shape = circle.superclass();
            ObjectReference made =
                circle.newInstance(s.worker, s.method("Program$Circle", "<init>"), Collections.emptyList(), 0);
            made.disableCollection();
            Method grow = shape.methodsByName("grow").get(0);
            same("2", made.invokeMethod(s.worker, grow, Arrays.asList(vm.mirrorOf(2)), 0).toString());
            same("6",
                made.invokeMethod(s.worker, grow, Arrays.asList(vm.mirrorOf(4)), ObjectReference.INVOKE_NONVIRTUAL)
                    .toString());
            same("-2", made.getValue(circle.fieldByName("size")).toString());
            same("java.lang.IllegalStateException",
                Session.refused(InvocationException.class, () -> s.call("Subject", "fail")).exception().type().name());
            InterfaceType comparator = (InterfaceType) vm.classesByName("java.util.Comparator").get(0);
            Method reverse = comparator.methodsByName("reverseOrder").get(0);
            ObjectReference order =
                (ObjectReference) comparator.invokeMethod(s.worker, reverse, Collections.emptyList(), 0);
            same("java.util.Collections$ReverseComparator", order.type().name());
            Session.refused(Exception.class, () -> order.invokeMethod(s.worker, reverse, Collections.emptyList(), 0));
            same(1, s.worker.suspendCount());
            vm.resume();
            s.worker.suspend();
            Session.refused(IncompatibleThreadStateException.class, () -> s.call("Subject", "leaf"));
        }
    }

    public static void idsKeepObjectsOnlyWhenAsked() throws Exception {
        try (Session s = new Session("unload")) {
            StringReference loose = s.vm.mirrorOf("loose"), pinned = s.vm.mirrorOf("pinned");
            pinned.disableCollection();
            s.call("java.lang.System", "gc");
            Session.check(!loose.isCollected(), "collected while the VM was suspended");
            ClassUnloadRequest unload = s.requests.createClassUnloadRequest();
            unload.addClassFilter("Swapped");
            unload.setSuspendPolicy(EventRequest.SUSPEND_NONE);
            unload.enable();
            same("Swapped", s.resumeTo(ClassUnloadEvent.class).className());
            Session.eventually(loose::isCollected);
            Session.refused(ObjectCollectedException.class, () -> loose.referringObjects(0));
            Session.check(!pinned.isCollected(), "collected while pinned");
            pinned.enableCollection();
            Session.eventually(pinned::isCollected);
        }
    }

    public static void monitorEvents() throws Exception {
        try (Session s = new Session("contend")) {
            s.requests.createThreadStartRequest().enable();
            ThreadReference rival;
            do rival = s.resumeTo(ThreadStartEvent.class).thread();
            while (!rival.name().equals("rival"));
            s.requests.deleteEventRequests(s.requests.threadStartRequests());
            MonitorContendedEnterRequest enter = s.requests.createMonitorContendedEnterRequest();
            MonitorContendedEnteredRequest entered = s.requests.createMonitorContendedEnteredRequest();
            MonitorWaitRequest wait = s.requests.createMonitorWaitRequest();
            MonitorWaitedRequest waited = s.requests.createMonitorWaitedRequest();
            enter.addClassFilter("Subject");
            entered.addClassFilter("Subject");
            wait.addClassFilter("Program$Shape");
            waited.addClassFilter("Program$Shape");
            for (EventRequest request : Arrays.asList(enter, entered, wait, waited)) request.enable();
            ObjectReference lock = s.resumeTo(MonitorContendedEnterEvent.class).monitor();
            same(s.get("kept"), lock);
            same(true, s.worker.ownedMonitors().contains(lock));
            s.finish();
            same(rival, s.resumeTo(MonitorContendedEnteredEvent.class).thread());
            same(7L, s.resumeTo(MonitorWaitEvent.class).timeout());
            same(true, s.resumeTo(MonitorWaitedEvent.class).timedout());
        }
    }

    public static void stepsFollowTheDefaultStratum() throws Exception {
        for (String stratum : new String[] {null, "Java"}) {
            try (Session s = new Session("mapped")) {
                s.vm.setDefaultStratum(stratum);
                ClassPrepareRequest prepare = s.requests.createClassPrepareRequest();
                prepare.addSourceNameFilter("*.page");
                prepare.enable();
                same("Mapped", s.resumeTo(ClassPrepareEvent.class).referenceType().name());
                s.runTo("Mapped", "run");
                Location next = s.step(StepRequest.STEP_OVER);
                same(stratum == null ? "mapped.page:101 2" : "Mapped.java:7 1",
                    next.sourceName() + ":" + next.lineNumber() + " " + s.progress());
            }
        }
    }

    public static void popThenStepInvokeAndSwap() throws Exception {
        try (Session s = new Session("calls")) {
            s.load("Swapped");
            s.runTo("Swapped", "inner");
            s.step(StepRequest.STEP_OVER);
            s.worker.popFrames(s.worker.frame(1));
            same("calls", s.top(1));
            same("outer", s.step(StepRequest.STEP_INTO).method().name());
            same("inner", s.step(StepRequest.STEP_INTO).method().name());
            s.worker.popFrames(s.worker.frame(0));
            same("version-1 3", text(s.call("Swapped", "inner", s.vm.mirrorOf(3))));
            s.swap("Swapped", "version-1", "version-2");
            s.vm.resume();
            s.line("version-2 8 after 3");
        }
    }

    static void suspendInSpinning(Session s) throws Exception {
        s.vm.resume();
        Session.eventually(() -> s.progress() > 0);
        s.worker.suspend();
        same("spinning spin", s.top(2));
    }

    public static void popWhileSuspended() throws Exception {
        try (Session s = new Session("spin")) {
            suspendInSpinning(s);
            s.worker.popFrames(s.worker.frame(0));
            same("spin", s.top(1));
            same("spinning", s.step(StepRequest.STEP_INTO).method().name());
            same("0", s.call("Subject", "giveInt").toString());
        }
    }

    public static void earlyReturnWhileSuspended() throws Exception {
        try (Session s = new Session("spin")) {
            suspendInSpinning(s);
            s.worker.forceEarlyReturn(s.vm.mirrorOf(12));
            s.worker.resume();
            s.line("spun 12");
        }
    }

    public static void earlyReturnOfEveryType() throws Exception {
        try (Session s = new Session("returns")) {
            VirtualMachine vm = s.vm;
            StringReference early = vm.mirrorOf("early");
            early.disableCollection();
            Iterator<Value> values = Arrays
                                         .<Value>asList(vm.mirrorOfVoid(), vm.mirrorOf(true), vm.mirrorOf((byte) -2),
                                             vm.mirrorOf('c'), vm.mirrorOf((short) -3), vm.mirrorOf(-4),
                                             vm.mirrorOf(5_000_000_000L), vm.mirrorOf(1.5f), vm.mirrorOf(-2.25), early)
                                         .iterator();
            for (String type : "Void Boolean Byte Char Short Int Long Float Double String".split(" ")) {
                s.runTo("Subject", "give" + type);
                MethodExitRequest exit = s.requests.createMethodExitRequest();
                exit.addClassFilter("Subject");
                exit.addThreadFilter(s.worker); // The main thread may still be returning from starting it.
                exit.enable();
                Value value = values.next();
                s.worker.forceEarlyReturn(value);
                same(value, s.resumeTo(MethodExitEvent.class).returnValue());
                s.requests.deleteEventRequest(exit);
            }
            vm.resume();
            s.line("true -2 c -3 -4 5000000000 1.5 -2.25 early 0");
        }
    }

    public static void systemCodeIsPassedThrough() throws Exception {
        try (Session s = new Session(Session.OURS, "monitored", ",system=none.*:Monitoring")) {
            ClassPrepareRequest prepare = s.requests.createClassPrepareRequest();
            prepare.addClassFilter("Monitoring");
            prepare.enable();
            ReferenceType system = s.resumeTo(ClassPrepareEvent.class).referenceType();
            s.breakAt("Monitoring", "around");
            s.requests.createModificationWatchpointRequest(system.fieldByName("count")).enable();
            MethodEntryRequest entry = s.requests.createMethodEntryRequest();
            entry.addClassFilter(system);
            entry.enable();
            s.runTo("Subject", "leaf");
            same("around", s.worker.frame(2).location().method().name());
            same("run", s.step(StepRequest.STEP_INTO).method().name());
            same("monitored", s.step(StepRequest.STEP_INTO).method().name());
            Session.refused(UnsupportedOperationException.class, () -> {
                s.swap("Monitoring", "", "");
                return null;
            });
            s.line("jloupe: Monitoring was not redefined");
            s.requests.deleteEventRequests(s.requests.modificationWatchpointRequests());
            // A starved thread may take more than its 100 ms, but hardly ever. Left alone it is nearly always in
            // busy().
            int inApplication = 0;
            for (int round = 0; round < 20; round++) {
                s.vm.resume();
                Thread.sleep(2);
                if (round % 2 == 0)
                    s.vm.suspend();
                else
                    s.worker.suspend();
                if (s.top(1).equals("monitored")) inApplication++;
            }
            Session.check(inApplication >= 16, inApplication + " of 20 suspensions moved on");
        }
    }

    public static void debugSystemLiftsTheLimits() throws Exception {
        try (Session s = new Session(Session.OURS, "monitored", ",system=Monitoring,debugsystem=y")) {
            s.load("Monitoring");
            s.runTo("Monitoring", "around");
            s.worker.popFrames(s.worker.frame(0));
            s.swap("Monitoring", "", "");
            same("around", s.step(StepRequest.STEP_INTO).method().name());
        }
    }

    public static void aStringUnderConstructionIsEmpty() throws Exception {
        try (Session s = new Session("calls")) {
            for (Method constructor : s.type("java.lang.String").methodsByName("<init>")) {
                BreakpointRequest request = s.requests.createBreakpointRequest(constructor.location());
                request.addThreadFilter(s.worker);
                request.enable();
            }
            same("", text(s.resumeTo(BreakpointEvent.class).thread().frame(0).thisObject()));
        }
    }

    public static void aDeadThreadCannotStep() throws Exception {
        try (Session s = new Session("calls")) {
            s.requests.createVMDeathRequest().enable();
            s.vm.resume();
            s.next();
            Session.refused(IllegalThreadStateException.class, () -> s.step(StepRequest.STEP_OVER));
        }
    }

    public static void entriesDuringClassLoadingComeOneByOne() throws Exception {
        try (Session s = new Session("calls")) {
            s.runTo("Subject", "calls");
            MethodEntryRequest entry = s.requests.createMethodEntryRequest();
            entry.addThreadFilter(s.worker);
            entry.enable();
            s.requestStep(StepRequest.STEP_OVER).enable();
            for (int i = 0; i < 5; i++) s.resumeTo(MethodEntryEvent.class);
        }
    }

    public static void deathCanSuspend() throws Exception {
        try (Session s = new Session("calls")) {
            s.requests.createVMDeathRequest().enable();
            s.vm.resume();
            EventSet death = s.next();
            same(2, death.size());
            same(1L, s.progress());
            death.resume();
            same(0, s.process.waitFor());
        }
    }
}
