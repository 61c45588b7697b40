import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.io.BufferedReader;
import java.nio.file.Path;
import java.util.*;

/**
 * Times one debugging scenario through the JDK's own JDI client, against any JDWP agent. JDK 21+.
 * Usage: DebugBench AGENT SCENARIO SIZE, where AGENT is "none", "-agentlib:jdwp" or "-agentpath:FILE". The property
 * `options` adds agent options. The property `crowd` adds so many parked virtual threads, and then the time to set the
 * requests counts too. Prints the job's seconds, and fails unless exactly the expected number of events arrived.
 */
public class DebugBench {
    record Scenario(String job, String options) {}

    static final Map<String, Scenario> SCENARIOS = Map.ofEntries(Map.entry("idle", new Scenario("compute", "")),
        Map.entry("method-breakpoint", new Scenario("compute", "")),
        Map.entry("watchpoint", new Scenario("compute", "")), Map.entry("step-over", new Scenario("stepped", "")),
        Map.entry("conditional", new Scenario("hits", "")), Map.entry("counted", new Scenario("hits", "")),
        Map.entry("exceptions-idle", new Scenario("exceptions", "")), Map.entry("hot-method", new Scenario("hits", "")),
        Map.entry("hot-watch", new Scenario("hits", "")), Map.entry("rapid-steps", new Scenario("hits", "")),
        Map.entry("deferred", new Scenario("define", "")), Map.entry("virtual-churn", new Scenario("churn", "")),
        Map.entry("virtual-listed", new Scenario("park", ",includevirtualthreads=y")));

    final String name;
    final int size;
    VirtualMachine vm;
    int seen;
    int expected;
    double armingSeconds;

    DebugBench(String name, int size) {
        this.name = name;
        this.size = size;
    }

    public static void main(String[] args) throws Exception {
        new DebugBench(args[1], Integer.parseInt(args[2])).run(args[0]);
    }

    void run(String agent) throws Exception {
        Scenario scenario = Objects.requireNonNull(SCENARIOS.get(name), "scenarios: " + SCENARIOS.keySet());
        boolean debugged = agent.startsWith("-");
        int crowd = Integer.getInteger("crowd", 0);
        List<String> command =
            new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        if (debugged)
            command.add(agent + "=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:0" + scenario.options()
                + System.getProperty("options", ""));
        command.addAll(List.of(
            "-Dcrowd=" + crowd, "-cp", System.getProperty("java.class.path"), "Debuggee", scenario.job(), "" + size));
        Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        BufferedReader output = process.inputReader();
        if (debugged) {
            attach(output.readLine().replaceAll(".*\\D", ""));
            pump();
        }
        String seconds = output.lines().filter(line -> line.startsWith("SECONDS ")).findFirst().orElseThrow();
        if (seen != expected) throw new AssertionError(name + ": expected " + expected + " events, saw " + seen);
        System.out.println(Double.parseDouble(seconds.split(" ")[1]) + (crowd == 0 ? 0 : armingSeconds));
    }

    void attach(String port) throws Exception {
        AttachingConnector connector = Bootstrap.virtualMachineManager()
                                           .attachingConnectors()
                                           .stream()
                                           .filter(c -> c.name().endsWith("SocketAttach"))
                                           .findFirst()
                                           .orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("hostname").setValue("127.0.0.1");
        arguments.get("port").setValue(port);
        vm = connector.attach(arguments);
        ClassPrepareRequest prepare = vm.eventRequestManager().createClassPrepareRequest();
        prepare.addClassFilter("Debuggee");
        prepare.enable();
    }

    void pump() throws Exception {
        while (true) {
            EventSet events = vm.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof VMDeathEvent || event instanceof VMDisconnectEvent) return;
                if (event instanceof ClassPrepareEvent)
                    breakpoint("ready").enable();
                else if (event instanceof LocatableEvent located)
                    handle(located);
            }
            events.resume();
        }
    }

    BreakpointRequest breakpoint(String method) {
        Location entry = vm.classesByName("Debuggee").get(0).methodsByName(method).get(0).location();
        return vm.eventRequestManager().createBreakpointRequest(entry);
    }

    void handle(LocatableEvent event) throws Exception {
        EventRequestManager requests = vm.eventRequestManager();
        String method = event.location().method().name();
        if (method.equals("ready")) {
            requests.deleteEventRequest(event.request());
            long start = System.nanoTime();
            arm(requests);
            armingSeconds = (System.nanoTime() - start) / 1e9;
        } else if (name.equals("rapid-steps")) {
            requests.deleteEventRequest(event.request());
            if (++seen < size)
                step(event.thread(), method.equals("hit") ? StepRequest.STEP_OUT : StepRequest.STEP_OVER);
        } else if (name.equals("conditional")) {
            if (((IntegerValue) event.thread().frame(0).getArgumentValues().get(0)).value() == size - 1) seen++;
        } else if (name.equals("virtual-listed")) {
            for (ThreadReference thread : vm.allThreads()) {
                if (thread.isVirtual() && thread.status() != ThreadReference.THREAD_STATUS_ZOMBIE
                    && !thread.frames().isEmpty())
                    seen++;
            }
        } else if (name.equals("step-over") && event instanceof BreakpointEvent) {
            requests.deleteEventRequest(event.request());
            step(event.thread(), StepRequest.STEP_OVER);
        } else {
            seen++;
        }
    }

    void step(ThreadReference thread, int depth) {
        StepRequest step = vm.eventRequestManager().createStepRequest(thread, StepRequest.STEP_LINE, depth);
        step.addCountFilter(1);
        step.enable();
    }

    /** As an IDE defers a breakpoint: it looks for the class, then waits for it and for its nested classes. */
    void defer(String className) {
        vm.classesByName(className);
        for (String pattern : List.of(className, className + "$*")) {
            ClassPrepareRequest prepare = vm.eventRequestManager().createClassPrepareRequest();
            prepare.addClassFilter(pattern);
            prepare.enable();
        }
    }

    void arm(EventRequestManager requests) {
        ReferenceType cold = vm.classesByName("Debuggee$Cold").get(0);
        expected = 1;
        switch (name) {
            case "method-breakpoint" -> {
                MethodEntryRequest entry = requests.createMethodEntryRequest();
                entry.addClassFilter(cold);
                entry.enable();
            }
            case "watchpoint" -> requests.createModificationWatchpointRequest(cold.fieldByName("calls")).enable();
            case "step-over" -> breakpoint("stepped").enable();
            case "conditional" -> breakpoint("hit").enable();
            case "counted" -> {
                BreakpointRequest last = breakpoint("hit");
                last.addCountFilter(size);
                last.enable();
            }
            case "hot-method" -> {
MethodEntryRequest entry = requests.createMethodEntryRequest();
entry.addClassFilter("Debuggee");
entry.addCountFilter(size);
entry.enable();
}
case "hot-watch" -> {
WatchpointRequest watch = requests.createModificationWatchpointRequest(vm.classesByName("Debuggee").get(0).fieldByName("sink"));
watch.addCountFilter(size);
watch.enable();
}
case "rapid-steps" -> {
breakpoint("hit").enable();
expected = size;
}
case "deferred" -> {
for (int i = 0; i < size / 30; i++) defer("Unused" + i);
expected = 0;
}
case "virtual-listed" -> {
                breakpoint("parked").enable();
                expected = size;
            }
            default -> expected = 0;
        }
    }
}
