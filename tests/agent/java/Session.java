import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.Collectors;

/** One JDI session with Subject, stopped in ready(). The system properties say how to start it. */
public final class Session implements AutoCloseable {
    static final String OURS = System.getProperty("agent");
    static final String STOCK = "-agentlib:jdwp";
    static final boolean VIRTUAL = System.getProperty("threads").equals("virtual");
    static final Path CLASSES = Paths.get(System.getProperty("classes"));
    static final long PATIENCE_SECONDS = 60;

    final Process process;
    final BlockingQueue<String> output = new LinkedBlockingQueue<>();
    final Thread reader;
    VirtualMachine vm;
    EventRequestManager requests;
    ThreadReference worker;
    /** HotSpot leaks a local reference for each object that a method exit returns. JDK 11 and older 17s warn. */
    private final boolean leaksReferences;
    /** JDK 8's launcher earns these under -Xcheck:jni with no agent at all. */
    private int launcherWarnings = System.getProperty("java.version").startsWith("1.8") ? 2 : 0;

    Session(String scenario) throws Exception {
        this(OURS, scenario, "");
    }

    Session(String agent, String scenario, String options, String... flags) throws Exception {
        leaksReferences = scenario.equals("program") && System.getProperty("java.version").matches("1[17]\\b.*");
        List<String> command = new ArrayList<>(Arrays.asList(System.getProperty("launcher").split("\n")));
        command.addAll(Arrays.asList(flags));
        if (agent.equals(OURS)) command.add("-Xcheck:jni");
        command.add(agent + "=transport=dt_socket,server=y,address=127.0.0.1:0" + options);
        command.addAll(Arrays.asList("-cp", CLASSES.toString(), "Subject", System.getProperty("threads"), scenario));
        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        reader = new Thread(
            () -> new BufferedReader(new InputStreamReader(process.getInputStream())).lines().forEach(this::hear));
        reader.setUncaughtExceptionHandler((thread, closed) -> {});
        reader.start();
        try {
            attach();
            expect(VMStartEvent.class);
            ClassPrepareRequest prepare = requests.createClassPrepareRequest();
            prepare.addClassFilter("Subject");
            prepare.enable();
            resumeTo(ClassPrepareEvent.class);
            requests.deleteEventRequest(prepare);
            worker = runTo("Subject", "ready").thread();
        } catch (Exception | AssertionError e) {
            process.destroyForcibly();
            throw new AssertionError("cannot start: " + output, e);
        }
    }

    private void hear(String line) {
        if (leaksReferences && line.startsWith("WARNING: JNI local refs")) return;
        if (!line.endsWith("when required to from CallStaticObjectMethod") || launcherWarnings-- <= 0) output.add(line);
    }

    void attach() throws Exception {
        AttachingConnector connector = Bootstrap.virtualMachineManager()
                                           .attachingConnectors()
                                           .stream()
                                           .filter(c -> c.name().endsWith("SocketAttach"))
                                           .findFirst()
                                           .get();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("hostname").setValue("127.0.0.1");
        arguments.get("port").setValue(line("Listening for transport dt_socket at address: ").replaceAll(".*\\D", ""));
        vm = connector.attach(arguments);
        requests = vm.eventRequestManager();
    }

    static void check(boolean holds, Object what) {
        if (!holds) throw new AssertionError(what);
    }

    static void same(Object expected, Object actual) {
        check(Objects.equals(expected, actual), "expected " + expected + ", got " + actual);
    }

    static <T extends Throwable> T refused(Class<T> expected, Callable<?> action) {
        try {
            action.call();
        } catch (Exception e) {
            if (expected.isInstance(e)) return expected.cast(e);
            throw new AssertionError("expected " + expected, e);
        }
        throw new AssertionError("expected " + expected);
    }

    static void eventually(Callable<Boolean> condition) throws Exception {
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (!condition.call()) {
            check(System.nanoTime() < end, "timed out");
            Thread.sleep(2);
        }
    }

    private void checkHarmless(String line) {
        check(
            !line.matches("(?s).*(WARNING in native|WARNING: JNI|FATAL|Sanitizer|runtime error|fatal error|not laid out"
                + "|jloupe: internal error|\\(JVMTI error).*"),
            line + "\n" + String.join("\n", output.stream().limit(80).toArray(String[] ::new)));
    }

    /** The next line of output that starts so. */
    String line(String start) throws InterruptedException {
        for (;;) {
            String line = output.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
            check(line != null, "no line starts with " + start);
            checkHarmless(line);
            if (line.startsWith(start)) return line;
        }
    }

    EventSet next() throws InterruptedException {
        EventSet events = vm.eventQueue().remove(TimeUnit.SECONDS.toMillis(PATIENCE_SECONDS));
        check(events != null, "no event");
        return events;
    }

    <T extends Event> T expect(Class<T> kind) throws InterruptedException {
        EventSet events = next();
        check(events.size() == 1 && kind.isInstance(events.iterator().next()), "expected " + kind + ", got " + events);
        return kind.cast(events.iterator().next());
    }

    <T extends Event> T resumeTo(Class<T> kind) throws InterruptedException {
        vm.resume();
        return expect(kind);
    }

    ClassType type(String name) {
        return (ClassType) vm.classesByName(name).get(0);
    }

    /** Makes the stopped worker initialize the class. */
    ClassType load(String name) throws Exception {
        ClassType classes = type("java.lang.Class");
        Method forName =
            classes.concreteMethodByName("forName", "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;");
        classes.invokeMethod(
            worker, forName, Arrays.asList(vm.mirrorOf(name), vm.mirrorOf(true), type("Subject").classLoader()), 0);
        return type(name);
    }

    Method method(String type, String name) {
        return type(type).methodsByName(name).get(0);
    }

    Value call(String type, String method, Value... arguments) throws Exception {
        return type(type).invokeMethod(
            worker, method(type, method), Arrays.asList(arguments), ClassType.INVOKE_SINGLE_THREADED);
    }

    BreakpointRequest breakAt(String type, String method) {
        BreakpointRequest request = requests.createBreakpointRequest(method(type, method).location());
        request.enable();
        return request;
    }

    BreakpointEvent runTo(String type, String method) throws InterruptedException {
        BreakpointRequest request = breakAt(type, method);
        BreakpointEvent event = resumeTo(BreakpointEvent.class);
        requests.deleteEventRequest(request);
        return event;
    }

    StepRequest requestStep(int depth) {
        StepRequest request = requests.createStepRequest(worker, StepRequest.STEP_LINE, depth);
        for (String pattern : new String[] {"java.*", "jdk.*", "sun.*"}) request.addClassExclusionFilter(pattern);
        return request;
    }

    Location step(int depth) throws InterruptedException {
        StepRequest request = requestStep(depth);
        request.enable();
        Location location = resumeTo(StepEvent.class).location();
        requests.deleteEventRequest(request);
        return location;
    }

    Value get(String field) {
        return type("Subject").getValue(type("Subject").fieldByName(field));
    }

    long progress() {
        return ((LongValue) get("progress")).value();
    }

    void finish() throws Exception {
        type("Subject").setValue(type("Subject").fieldByName("done"), vm.mirrorOf(true));
    }

    String top(int count) throws IncompatibleThreadStateException {
        return worker.frames(0, count)
            .stream()
            .map(frame -> frame.location().method().name())
            .collect(Collectors.joining(" "));
    }

    /** Redefines a class with its own class file, after a replacement of the same length. */
    void swap(String name, String from, String to) throws IOException {
        String bytes = new String(Files.readAllBytes(CLASSES.resolve(name + ".class")), "ISO-8859-1");
        vm.redefineClasses(Collections.singletonMap(type(name), bytes.replace(from, to).getBytes("ISO-8859-1")));
    }

    @Override
    public void close() {
        process.destroyForcibly();
        try {
            process.waitFor();
            reader.join();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        output.forEach(this::checkHarmless);
    }

    /** Runs each public static method of the class named, and prints a line for each. */
    public static void main(String[] args) throws Exception {
        for (java.lang.reflect.Method check : Class.forName(args[0]).getMethods()) {
            if (!java.lang.reflect.Modifier.isStatic(check.getModifiers()) || !check.getName().matches(args[1]))
                continue;
            try {
                check.invoke(null);
                System.out.println("passed " + check.getName());
            } catch (java.lang.reflect.InvocationTargetException e) {
                System.out.println("failed " + check.getName());
                e.getCause().printStackTrace(System.out);
            }
        }
    }
}
