import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;
import java.util.concurrent.Callable;

/** The value objects of preview/Subject.java, with the JDK's agent as the oracle. */
public final class ValueObjectChecks {
    interface Probe {
        void run(Session session, List<Object> facts) throws Exception;
    }

    static String show(Object value) {
        if (value instanceof List) return Arrays.toString(((List<?>) value).stream().map(v -> show(v)).toArray());
        if (value instanceof ArrayReference) return show(((ArrayReference) value).getValues());
        if (!(value instanceof ObjectReference)) return String.valueOf(value);
        ObjectReference object = (ObjectReference) value;
        List<Value> fields = new ArrayList<>();
        for (Field field : object.referenceType().fields())
            if (!field.isStatic()) fields.add(object.getValue(field));
        return object.referenceType().name() + show(fields);
    }

    static Object outcome(Callable<Object> action) {
        try {
            return action.call();
        } catch (Exception e) {
            return e.getClass().getName();
        }
    }

    /** Facts are shown at the end, so an object that has changed or gone since it was sent differs. */
    static List<String> factsOf(String agent, Probe probe) throws Exception {
        try (Session session = new Session(agent, "", "", "--enable-preview")) {
            List<Object> facts = new ArrayList<>();
            probe.run(session, facts);
            List<String> shown = new ArrayList<>();
            for (Object fact : facts) shown.add(show(fact));
            return shown;
        }
    }

    static void compare(String sample, Probe probe) throws Exception {
        List<String> ours = factsOf(Session.OURS, probe);
        Session.same(factsOf(Session.STOCK, probe), ours);
        Session.check(ours.contains(sample), ours);
    }

    public static void fieldsArraysLocalsAndCalls() throws Exception {
        compare("Subject$Point[15, 25]", (s, facts) -> {
            ObjectReference holder = (ObjectReference) s.get("holder");
            ArrayReference pairs = (ArrayReference) s.get("pairs");
            Collections.addAll(facts, show(holder), show(pairs), s.get("numbers"), s.type("Subject$Point").modifiers(),
                pairs.getValue(0).equals(pairs.getValue(2)), s.vm.version());
            s.runTo("Subject", "take");
            List<Value> arguments = s.worker.frame(0).getArgumentValues();
            ObjectReference point = (ObjectReference) arguments.get(1);
            facts.add(arguments);
            facts.add(
                point.invokeMethod(s.worker, s.method("Subject$Point", "moved"), Arrays.asList(s.vm.mirrorOf(5)), 0));
            facts.add(s.type("Subject$Point")
                          .newInstance(s.worker, s.method("Subject$Point", "<init>"),
                              Arrays.asList(s.vm.mirrorOf(7), s.vm.mirrorOf(8)), 0));
            holder.setValue(holder.referenceType().fieldByName("point"), point);
            pairs.setValue(1, holder.getValue(holder.referenceType().fieldByName("pair")));
            Collections.addAll(facts, show(holder), show(pairs), outcome(point::owningThread),
                outcome(() -> s.type("Subject$Pair").instances(0).size()));
            s.runTo("Subject", "leaf");
            facts.add(point.isCollected());
        });
    }

    public static void anObjectUnderConstructionIsASnapshot() throws Exception {
        compare("Subject$Point[10, 0]", (s, facts) -> {
            s.runTo("Subject$Point", "<init>");
            for (int line = 0; line < 3; line++) {
                facts.add(s.worker.frame(0).thisObject());
                s.step(StepRequest.STEP_OVER);
            }
        });
    }

    public static void watchpointsAndMethodExits() throws Exception {
        compare("Subject$Point[60, 90]", (s, facts) -> {
            for (String type : new String[] {"Subject$Holder", "Subject$Point"}) {
                for (Field field : s.type(type).fields()) {
                    s.requests.createModificationWatchpointRequest(field).enable();
                    s.requests.createAccessWatchpointRequest(field).enable();
                }
            }
            MethodExitRequest exits = s.requests.createMethodExitRequest();
            exits.addClassFilter("Subject*");
            exits.enable();
            s.breakAt("Subject", "leaf");
            for (;;) {
                s.vm.resume();
                for (Event event : s.next()) {
                    if (event instanceof BreakpointEvent) return;
                    facts.add(((Locatable) event).location());
                    if (event instanceof MethodExitEvent) facts.add(((MethodExitEvent) event).returnValue());
                    if (event instanceof WatchpointEvent) facts.add(((WatchpointEvent) event).object());
                    if (event instanceof ModificationWatchpointEvent)
                        facts.add(((ModificationWatchpointEvent) event).valueToBe());
                }
            }
        });
    }
}
