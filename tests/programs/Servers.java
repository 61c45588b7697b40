import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Tomcat and Jetty with more requests than threads. The arguments are the server and what each request does. */
@SuppressWarnings("try")
public final class Servers {
    static final int THREADS = 6, REQUESTS = 10;
    static final List<Socket> CLIENTS = new ArrayList<>();

    static final class Orders extends HttpServlet {
        private static final long serialVersionUID = 1;
        private final transient Stage.Action work;

        Orders(Stage.Action work) {
            this.work = work;
        }

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) {
            Stage.unchecked(work).run();
        }
    }

    static int tomcat(Stage.Action work) throws Exception {
        Connector connector = new Connector();
        connector.setPort(0);
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("minSpareThreads", "1");
        connector.setProperty("maxThreads", String.valueOf(THREADS));
        connector.setProperty("useVirtualThreads", System.getProperty("virtual", "false"));
        Tomcat tomcat = new Tomcat();
        tomcat.setSilent(true);
        tomcat.setBaseDir("tomcat");
        tomcat.setConnector(connector);
        Tomcat.addServlet(tomcat.addContext("", null), "orders", new Orders(work)).addMapping("/");
        tomcat.start();
        return connector.getLocalPort();
    }

    static int jetty(Stage.Action work) throws Exception {
        QueuedThreadPool threads = new QueuedThreadPool(THREADS + 2, 2);
        threads.setName("web");
        Server server = new Server(threads);
        ServerConnector connector = new ServerConnector(server, 1, 1);
        connector.setHost("127.0.0.1");
        server.addConnector(connector);
        server.setHandler(new AbstractHandler() {
            public void handle(String target, Request base, javax.servlet.http.HttpServletRequest request,
                javax.servlet.http.HttpServletResponse response) {
                Stage.unchecked(work).run();
                base.setHandled(true);
            }
        });
        server.start();
        return connector.getLocalPort();
    }

    static void send(Socket client) throws IOException {
        client.getOutputStream().write("GET / HTTP/1.1\r\nHost: shop\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
    }

    public static void main(String[] args) throws Exception {
        Lenders.Lender pool = args[0].equals("tomcat") ? Lenders.tomcatJdbc("orders-db", Loans.PATIENT)
                                                       : Lenders.hikari("orders-db", Loans.PATIENT);
        CountDownLatch allHoldOne = new CountDownLatch(Lenders.SIZE);
        Stage.Action work = () -> {
            try (AutoCloseable outer = pool.lend()) {
                if (args[1].equals("turning")) {
                    Thread.sleep(100);
                    return;
                }
                Stage.meet(allHoldOne);
                pool.lend().close();
            }
        };
        int port = args[0].equals("tomcat") ? tomcat(work) : jetty(work);
        for (int i = 0; i < REQUESTS; i++) {
            Socket client = new Socket(InetAddress.getLoopbackAddress(), port);
            CLIENTS.add(client);
            send(client);
            if (!args[1].equals("turning")) continue;
            Stage.start("client", () -> {
                while (client.getInputStream().read(new byte[1000]) > 0) send(client);
            });
        }
        Stage.serve();
    }
}
