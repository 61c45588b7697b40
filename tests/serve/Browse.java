import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.request.*;
import java.nio.file.*;
import java.util.*;

/**
 * Suspends a JVM through its own agent, reads the port of a server that has captured it, and describes both.
 * The arguments are the Bootstrap class of a JDI implementation, and the agent's port if there is an agent.
 */
public final class Browse {
    private static VirtualMachine attach(VirtualMachineManager manager, String port) throws Exception {
        AttachingConnector connector = manager.attachingConnectors()
                                           .stream()
                                           .filter(each -> each.name().equals("com.sun.jdi.SocketAttach"))
                                           .findFirst()
                                           .get();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("hostname").setValue("127.0.0.1");
        arguments.get("port").setValue(port);
        return connector.attach(arguments);
    }

    private static void attempt(Describe describe, String name, Stage.Action action) {
        describe.say(name, () -> {
            action.run();
            return "done";
        });
    }

    /** What IDEs ask for as soon as they have attached. */
    private static void startUp(VirtualMachine vm) throws Exception {
        EventRequestManager requests = vm.eventRequestManager();
        requests.createThreadStartRequest().enable();
        requests.createThreadDeathRequest().enable();
        requests.createClassUnloadRequest().enable();
        requests.createVMDeathRequest().enable();
        requests.createExceptionRequest(null, false, true).enable();
        ClassPrepareRequest prepare = requests.createClassPrepareRequest();
        prepare.addClassFilter("Browsed*");
        prepare.enable();
        ReferenceType type = vm.classesByName("Browsed").get(0);
        requests.createBreakpointRequest(type.methodsByName("run").get(0).location()).enable();
        requests.createModificationWatchpointRequest(type.fieldByName("color")).enable();
        requests.deleteAllBreakpoints();
        vm.setDefaultStratum("Java");
    }

    /** A breakpoint hides an opcode, and a redefinition leaves frames in methods that their class no longer has. */
    private static void leaveTraces(VirtualMachine live) throws Exception {
        Method cold = live.classesByName("Locals").get(0).methodsByName("cold").get(0);
        live.eventRequestManager().createBreakpointRequest(cold.locationOfCodeIndex(1)).enable();
        byte[] same = Files.readAllBytes(Paths.get(Browse.class.getResource("Stage.class").toURI()));
        live.redefineClasses(Collections.singletonMap(live.classesByName("Stage").get(0), same));
    }

    private static void meddle(VirtualMachine vm) {
        Describe describe = new Describe(vm, "meddling");
        ThreadReference thread = vm.allThreads().stream().filter(each -> each.name().equals("kinds")).findFirst().get();
        ClassType type = (ClassType) vm.classesByName("Browsed").get(0);
        ObjectReference shared = describe.constant("SHARED");
        attempt(describe, "start up", () -> startUp(vm));
        attempt(describe, "suspend and resume", () -> {
            vm.suspend();
            thread.suspend();
            if (thread.suspendCount() != 3) throw new IllegalStateException();
            thread.resume();
            vm.resume();
        });
        attempt(describe, "invoke",
            ()
                -> shared.invokeMethod(thread, shared.referenceType().methodsByName("hashCode").get(0),
                    Collections.<Value>emptyList(), 0));
        attempt(describe, "set a static", () -> type.setValue(type.fieldByName("color"), null));
        attempt(describe, "set a field", () -> shared.setValue(shared.referenceType().fieldByName("next"), null));
        attempt(describe, "set an element", () -> ((ArrayReference) describe.constant("ITEMS")).setValue(0, null));
        attempt(describe, "make a string", () -> vm.mirrorOf("new"));
        attempt(describe, "interrupt", thread::interrupt);
        attempt(describe, "pop", () -> thread.popFrames(thread.frame(2)));
        attempt(describe, "step",
            ()
                -> vm.eventRequestManager()
                       .createStepRequest(thread, StepRequest.STEP_LINE, StepRequest.STEP_OVER)
                       .enable());
        attempt(describe, "resume a thread", thread::resume);
        attempt(describe, "resume", vm::resume);
        describe.say("afterwards", () -> thread.isSuspended() + " " + thread.frame(2).location().method().name());
    }

    public static void main(String[] arguments) throws Exception {
        VirtualMachineManager manager =
            (VirtualMachineManager) Class.forName(arguments[0]).getMethod("virtualMachineManager").invoke(null);
        VirtualMachine live = arguments.length > 1 ? attach(manager, arguments[1]) : null;
        if (live != null) {
            live.suspend();
            leaveTraces(live);
        }
        System.out.println("SUSPENDED");
        VirtualMachine served = attach(manager, new Scanner(System.in, "UTF-8").nextLine());
        if (live != null) new Describe(live, "live").all();
        new Describe(served, "served").all();
        meddle(served);
        served.dispose();
        System.exit(0);
    }
}
