import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;
import java.util.stream.Collectors;

/** Runs Program under a seeded mix of requests that changes at the stops, and records every event. */
final class Mix {
    static final String[] PATTERNS = {"Program$Shape", "Program$S*", "*Circle", "Program$Late", "Program",
        "Program$Loops", "Natives", "Program$Limits", "Program$Helper"};

    final List<String> trace = new ArrayList<>();
    private final Session session;
    private final Random random;
    private final boolean stepsOnly;
    private final List<EventRequest> active = new ArrayList<>();
    private final List<ReferenceType> types = new ArrayList<>();
    private int made;
    private boolean isExiting;

    Mix(Session session, long seed, boolean stepsOnly) {
        this.session = session;
        this.random = new Random(seed * 0x9e3779b97f4a7c15L);
        this.stepsOnly = stepsOnly;
    }

    static String show(Location at) {
        return at == null ? "nowhere"
                          : at.declaringType().name().replaceAll("\\$\\$Lambda.*", "\\$\\$Lambda") + "."
                + at.method().name() + "@" + at.codeIndex();
    }

    static String show(Value value) {
        if (value instanceof ObjectReference && !(value instanceof StringReference))
            return value.type().name().replaceAll("\\$\\$Lambda.*", "");
        return String.valueOf(value);
    }

    private String show(Event event) {
        String text = event.request().getProperty("name") + "";
        if (event instanceof ClassPrepareEvent) return text + " " + ((ClassPrepareEvent) event).referenceType().name();
        text += " " + show(((Locatable) event).location());
        if (event instanceof MethodExitEvent) text += " " + show(((MethodExitEvent) event).returnValue());
        if (event instanceof WatchpointEvent)
            text += " " + ((WatchpointEvent) event).field() + " of " + show(((WatchpointEvent) event).object());
        if (event instanceof ModificationWatchpointEvent)
            text += " " + show(((ModificationWatchpointEvent) event).valueToBe());
        if (event instanceof ExceptionEvent)
            text +=
                " " + show(((ExceptionEvent) event).exception()) + " " + show(((ExceptionEvent) event).catchLocation());
        return text;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private void enable(EventRequest request, String name) {
        if (!(request instanceof StepRequest) && random.nextInt(3) == 0)
            request.setSuspendPolicy(EventRequest.SUSPEND_NONE);
        if (random.nextInt(5) == 0) request.addCountFilter(1 + random.nextInt(4));
        request.putProperty("name", ++made + ":" + name);
        trace.add("+ " + request.getProperty("name"));
        request.enable();
        active.add(request);
    }

    private void addMethodRequest(boolean isEntry) throws Exception {
        EventRequest request =
            isEntry ? session.requests.createMethodEntryRequest() : session.requests.createMethodExitRequest();
        Class<?> kind = isEntry ? MethodEntryRequest.class : MethodExitRequest.class;
        Object filter = random.nextInt(4) == 0 ? pick(types) : pick(Arrays.asList(PATTERNS));
        kind.getMethod("addClassFilter", filter instanceof String ? String.class : ReferenceType.class)
            .invoke(request, filter);
        if (random.nextInt(6) == 0)
            kind.getMethod("addThreadFilter", ThreadReference.class).invoke(request, session.worker);
        ObjectReference self = session.worker.frame(0).thisObject();
        if (random.nextInt(4) == 0 && self != null && self.type().name().startsWith("Program"))
            kind.getMethod("addInstanceFilter", ObjectReference.class).invoke(request, self);
        enable(request,
            (isEntry ? "entry " : "exit ") + (filter instanceof String ? filter : ((ReferenceType) filter).name()));
    }

    private void addWatch(boolean isWrite) {
        List<Field> fields = pick(types).fields();
        if (fields.isEmpty()) return;
        Field field = pick(fields);
        WatchpointRequest request = isWrite ? session.requests.createModificationWatchpointRequest(field)
                                            : session.requests.createAccessWatchpointRequest(field);
        if (random.nextInt(5) == 0) request.addClassExclusionFilter("*Square");
        enable(request, (isWrite ? "write " : "read ") + field);
    }

    private void addBreakpoint() throws AbsentInformationException {
        List<Location> lines = pick(types).allLineLocations();
        if (lines.isEmpty()) return;
        Location at = pick(lines);
        enable(session.requests.createBreakpointRequest(at), "break " + show(at));
    }

    private void replaceStep() throws IncompatibleThreadStateException {
        // The JDK's agent loses a step over that begins in a native frame, or in one that is exiting.
        if (isExiting || session.worker.frame(0).location().method().isNative()) return;
        active.removeAll(session.requests.stepRequests());
        session.requests.deleteEventRequests(session.requests.stepRequests());
        int depth = pick(Arrays.asList(StepRequest.STEP_INTO, StepRequest.STEP_INTO, StepRequest.STEP_OVER,
            StepRequest.STEP_OVER, StepRequest.STEP_OUT));
        int size =
            random.nextInt(5) == 0 && depth != StepRequest.STEP_INTO ? StepRequest.STEP_MIN : StepRequest.STEP_LINE;
        StepRequest request = session.requests.createStepRequest(session.worker, size, depth);
        request.addClassFilter("Program*");
        enable(request, "step " + size + " " + depth);
    }

    private void change() throws Exception {
        int choice = stepsOnly ? 6 + random.nextInt(5) : random.nextInt(14);
        if (choice < 2)
            addMethodRequest(choice == 0);
        else if (choice < 6)
            addWatch(choice < 4);
        else if (choice == 6)
            addBreakpoint();
        else if (choice < 9)
            replaceStep();
        else if (choice == 11) {
            ExceptionRequest request = session.requests.createExceptionRequest(null, true, true);
            request.addClassFilter("Program*");
            enable(request, "exception");
        } else if (active.size() > 4) {
            EventRequest request = active.remove(random.nextInt(active.size()));
            trace.add("- " + request.getProperty("name"));
            session.requests.deleteEventRequest(request);
        }
    }

    List<String> run() throws Exception {
        types.add(session.load("Program"));
        session.load("Natives");
        session.runTo("Program", "run");
        for (String name : "Limits Shape Square Circle Late LateChild Helper Loops".split(" ")) {
            ClassPrepareRequest prepare = session.requests.createClassPrepareRequest();
            prepare.addClassFilter("Program$" + name);
            prepare.putProperty("name", "prepare");
            prepare.enable();
        }
        session.vm.allClasses()
            .stream()
            .filter(type -> type.name().matches("Program\\$[A-Z]\\w+"))
            .sorted(Comparator.comparing(ReferenceType::name))
            .forEach(types::add);
        for (int i = 0; i < 5; i++) change();
        // What a silent event names can be asked for only while the VM lives.
        session.requests.createVMDeathRequest().enable();
        for (session.vm.resume();;) {
            EventSet events = session.next();
            if (events.stream().anyMatch(event -> event instanceof VMDeathEvent)) return trace;
            trace.add(events.suspendPolicy() + " " + events.stream().map(this::show).collect(Collectors.joining(", ")));
            for (Event event : events)
                if (event instanceof ClassPrepareEvent) types.add(((ClassPrepareEvent) event).referenceType());
            isExiting = events.stream().anyMatch(event -> event instanceof MethodExitEvent);
            if (events.suspendPolicy() == EventRequest.SUSPEND_ALL && random.nextInt(2) == 0) change();
            events.resume();
        }
    }
}
