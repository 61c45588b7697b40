import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;

/** JDI is never told that another agent has changed a class, and keeps the tables that it has read. */
public final class RedefinitionChecks {
    static final int TOTAL_LINE = 13;

    static void same(Object expected, Object actual) {
        Session.same(expected, actual);
    }

    static BreakpointRequest breakAtTotal(Session s) throws Exception {
        BreakpointRequest request =
            s.requests.createBreakpointRequest(s.type("Probed").locationsOfLine(TOTAL_LINE).get(0));
        request.enable();
        return request;
    }

    static String describeTop(Session s) throws Exception {
        StackFrame top = s.worker.frame(0);
        return top.location().lineNumber() + " " + top.getValue(top.visibleVariableByName("label")) + " "
            + top.getValue(top.visibleVariableByName("doubled"));
    }

    public static void breakpointsLinesAndLocalsFollowTheNewCode() throws Exception {
        try (Session s = new Session("probed")) {
            s.load("Probed");
            BreakpointRequest request = breakAtTotal(s);
            for (int grams = 1; grams <= 5; grams++) {
                same(request.location(), s.resumeTo(BreakpointEvent.class).location());
                same(TOTAL_LINE + " \"parcel " + grams + "\" " + 2 * grams, describeTop(s));
                if (grams != 3) continue;
                StackFrame top = s.worker.frame(0);
                top.setValue(top.visibleVariableByName("doubled"), s.vm.mirrorOf(600));
                same(TOTAL_LINE + 1, s.step(StepRequest.STEP_OVER).lineNumber());
                same("606", s.type("Probed").getValue(s.type("Probed").fieldByName("total")).toString());
                s.requests.deleteEventRequest(request);
                request = breakAtTotal(s);
            }
            s.resumeTo(VMDeathEvent.class);
        }
    }

    public static void countsEntriesAndWatchpointsGoOn() throws Exception {
        try (Session s = new Session("probed")) {
            ReferenceType probed = s.load("Probed");
            BreakpointRequest fourth = s.requests.createBreakpointRequest(s.method("Probed", "weigh").location());
            fourth.addCountFilter(4);
            MethodEntryRequest entry = s.requests.createMethodEntryRequest();
            entry.addClassFilter(probed);
            for (EventRequest request : Arrays.asList(
                     fourth, entry, s.requests.createModificationWatchpointRequest(probed.fieldByName("total")))) {
                request.setSuspendPolicy(EventRequest.SUSPEND_NONE);
                request.enable();
            }
            s.vm.resume();
            StringBuilder seen = new StringBuilder();
            while (seen.indexOf(".") < 0) {
                for (Event event : s.next()) {
                    if (event instanceof VMDeathEvent) seen.append(".");
                    if (event instanceof BreakpointEvent) seen.append("!");
                    if (event instanceof MethodEntryEvent) seen.append("(");
                    if (event instanceof ModificationWatchpointEvent)
                        seen.append(((ModificationWatchpointEvent) event).valueToBe());
                }
            }
            same("((2(6((12(!20((30.", seen.toString());
        }
    }
}
