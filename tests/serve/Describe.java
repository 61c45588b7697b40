import com.sun.jdi.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;

/** All that a JDI client can ask of a suspended Browsed, as lines of a key and a value that hold no ids. */
final class Describe {
    private static final String DETAILED = "(Browsed|Locals).*|java.util.HashMap|java.lang.Object|java.util.List";
    /** The stock agent lets these through in some releases. */
    private static final int JVM_BITS = 0x820;
    private final VirtualMachine vm;
    private final String prefix;

    Describe(VirtualMachine vm, String prefix) {
        this.vm = vm;
        this.prefix = prefix;
    }

    void say(String key, Callable<Object> question) {
        String answer;
        try {
            answer = String.valueOf(question.call());
        } catch (Exception refusal) {
            answer = "throws " + refusal.getClass().getSimpleName();
        }
        StringBuilder line = new StringBuilder(prefix + "\t" + key + "\t");
        answer.chars().forEach(c -> line.append(c < ' ' || c > '~' ? String.format("\\u%04x", c) : (char) c));
        System.out.println(line);
    }

    interface Question<T> {
        Object of(T item) throws Exception;
    }

    static <T> List<String> each(Collection<T> items, Question<T> question) throws Exception {
        List<String> answers = new ArrayList<>();
        for (T item : items) answers.add(String.valueOf(question.of(item)));
        return answers;
    }

    static <T> List<String> sorted(Collection<T> items, Question<T> question) throws Exception {
        return each(items, question).stream().sorted().collect(Collectors.toList());
    }

    static String show(Value value, int depth) throws Exception {
        if (!(value instanceof ObjectReference)) return value == null ? "null" : value.type().name() + " " + value;
        if (value instanceof StringReference) return '"' + ((StringReference) value).value() + '"';
        if (value instanceof ClassObjectReference) return ((ClassObjectReference) value).reflectedType().signature();
        if (value instanceof ThreadReference) {
            ThreadReference thread = (ThreadReference) value;
            return "thread " + thread.name() + (thread.name().matches("unstarted|ended") ? " " + thread.status() : "");
        }
        if (value instanceof ThreadGroupReference) return "group " + ((ThreadGroupReference) value).name();
        ReferenceType type = ((ObjectReference) value).referenceType();
        if (depth == 0) return type.name();
        if (value instanceof ArrayReference) {
            ArrayReference array = (ArrayReference) value;
            int count = Math.min(array.length(), 20);
            return type.name() + (count == 0 ? "[]" : each(array.getValues(0, count), item -> show(item, depth - 1)));
        }
        List<Field> fields = type.allFields().stream().filter(field -> !field.isStatic()).collect(Collectors.toList());
        return type.name()
            + sorted(((ObjectReference) value).getValues(fields).entrySet(),
                entry -> entry.getKey().name() + "=" + show(entry.getValue(), depth - 1));
    }

    private void method(String key, Method method) {
        say(key, () -> method.modifiers() + " " + method.genericSignature() + " " + method.isSynthetic());
        say(key + " lines", () -> each(method.allLineLocations(), at -> at.codeIndex() + ":" + at.lineNumber()));
        say(key + " variables",
            ()
                -> sorted(method.variables(),
                    variable
                    -> variable.name() + variable.signature() + variable.genericSignature() + variable.isArgument()));
        if (key.startsWith("Browsed")) say(key + " code", () -> Arrays.toString(method.bytecodes()));
    }

    private void type(ReferenceType type) {
        String key = type.name();
        say(key + " signature", () -> type.signature() + " " + type.genericSignature());
        if (!key.matches(DETAILED + "|int..|java.lang.String.*|java.util.Map.*")) return;
        say(key + " loader", () -> show(type.classLoader(), 0));
        say(key + " modifiers", () -> type.modifiers() & ~JVM_BITS);
        if (type instanceof ArrayType) return;
        say(key + " status", () -> type.isPrepared() + " " + type.isInitialized() + " " + type.failedToInitialize());
        say(key + " source", () -> type.sourceName() + " " + (type.failedToInitialize() ? 0 : type.majorVersion()));
        say(key + " supertypes",
            ()
                -> type instanceof ClassType ? ((ClassType) type).superclass() == null
                    ? ""
                    : ((ClassType) type).superclass().name()
                        + each(((ClassType) type).interfaces(), ReferenceType::name)
                                             : each(((InterfaceType) type).superinterfaces(), ReferenceType::name));
        say(key + " fields",
            ()
                -> each(type.fields(),
                    field
                    -> field.name() + field.signature() + field.genericSignature() + (field.modifiers() & ~JVM_BITS)));
        if (!key.matches(DETAILED)) return;
        for (Method method : type.methods()) method(key + "." + method.name() + method.signature(), method);
        if (key.startsWith("java")) return;
        say(key + " nested",
            ()
                -> sorted(type.nestedTypes(), ReferenceType::name)
                       .stream()
                       .filter(name -> !name.contains("Lambda"))
                       .collect(Collectors.toList()));
        /* A rebuilt pool has more entries at its end. */
        if (key.equals("Browsed")) say("pool", () -> Arrays.toString(Arrays.copyOf(type.constantPool(), 2000)));
        for (Field field : type.fields()) {
            if (field.isStatic()) say(key + "." + field.name(), () -> show(type.getValue(field), 3));
        }
    }

    private void thread(ThreadReference thread) throws Exception {
        String key = "thread " + thread.name();
        say(key,
            ()
                -> thread.status() + " " + thread.isSuspended() + " " + thread.suspendCount() + " "
                + thread.threadGroup().name());
        say(key + " awaits", () -> show(thread.currentContendedMonitor(), 0));
        say(key + " owns", () -> sorted(thread.ownedMonitors(), monitor -> show(monitor, 0)));
        say(key + " owns in",
            ()
                -> sorted(thread.ownedMonitorsAndFrames(),
                    info
                    -> show(info.monitor(), 0) + " " + thread.frame(info.stackDepth()).location().method().name()));
        /* JVMTI hides some of the frames that switch to and from a virtual thread. */
        List<StackFrame> frames =
            thread.frames()
                .stream()
                .filter(frame -> !frame.location().declaringType().name().matches(".*(Continuation|VirtualThread).*"))
                .collect(Collectors.toList());
        say(key + " frames",
            ()
                -> each(frames,
                    frame
                    -> frame.location().declaringType().name() + "." + frame.location().method().name() + "@"
                        + frame.location().codeIndex() + ":" + frame.location().lineNumber()));
        for (StackFrame frame : frames) {
            if (!frame.location().declaringType().name().matches("Browsed|Locals")) continue;
            String place = key + " in " + frame.location().method().name() + " ";
            say(place + "this", () -> show(frame.thisObject(), 1));
            for (Map.Entry<LocalVariable, Value> local : frame.getValues(frame.visibleVariables()).entrySet())
                say(place + local.getKey().name(), () -> show(local.getValue(), 2));
        }
    }

    private void group(ThreadGroupReference group) throws Exception {
        say("group " + group.name(),
            () -> show(group.parent(), 0) + sorted(group.threadGroups(), child -> child.name()));
        say("group " + group.name() + " threads", () -> sorted(group.threads(), ThreadReference::name));
        for (ThreadGroupReference child : group.threadGroups()) group(child);
    }

    ObjectReference constant(String name) {
        ReferenceType browsed = vm.classesByName("Browsed").get(0);
        return (ObjectReference) browsed.getValue(browsed.fieldByName(name));
    }

    private static Object callIfPresent(Class<?> type, Object receiver, String name) throws Exception {
        return type.getMethod(name).invoke(receiver);
    }

    void all() throws Exception {
        say("version", () -> vm.version() + " " + vm.name());
        for (ReferenceType type : vm.allClasses()) type(type);
        for (ThreadReference thread : vm.allThreads()) thread(thread);
        for (ThreadGroupReference group : vm.topLevelThreadGroups()) group(group);
        for (String name : new String[] {"SHARED", "SIGNAL"}) {
            ObjectReference monitor = constant(name);
            say("monitor " + name,
                ()
                    -> show(monitor.owningThread(), 0) + " " + monitor.entryCount()
                    + sorted(monitor.waitingThreads(), ThreadReference::name));
        }
        ReferenceType item = constant("SHARED").referenceType();
        say("instances",
            () -> sorted(item.instances(0), instance -> show(instance, 1)) + " " + item.instances(1).size());
        say("instance counts",
            () -> Arrays.toString(vm.instanceCounts(Arrays.asList(item, vm.classesByName("Browsed").get(0)))));
        say("referrers", () -> sorted(constant("SHARED").referringObjects(0), referrer -> show(referrer, 0)));
        say("visible",
            ()
                -> each(item.classLoader().visibleClasses(), ReferenceType::name)
                       .containsAll(Arrays.asList("Browsed", "java.lang.Object")));
        say("class path",
            () -> ((PathSearchingVirtualMachine) vm).baseDirectory() + ((PathSearchingVirtualMachine) vm).classPath());
        say("modules",
            ()
                -> sorted((List<?>) callIfPresent(VirtualMachine.class, vm, "allModules"),
                    module -> callIfPresent(Class.forName("com.sun.jdi.ModuleReference"), module, "name"))
                       .stream()
                       .filter(name -> !name.matches("null|"))
                       .collect(Collectors.toList()));
    }
}
