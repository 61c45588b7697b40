import com.sun.tools.attach.VirtualMachine;

/** Prints where the agent of a process listens, as JDI's process connector finds it. */
public final class ListenerAddress {
    public static void main(String[] args) throws Exception {
        System.out.println(VirtualMachine.attach(args[0]).getAgentProperties().get("sun.jdwp.listenerAddress"));
    }
}
