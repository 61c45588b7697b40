import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** A servlet in embedded Tomcat, on loopback. It writes its port to the file `port`, and says READY. */
public final class Shop {
    record Order(String item, int quantity) {}

    static final class Prices extends HttpServlet {
        private static final long serialVersionUID = 1;
        private static final Map<String, Integer> CENTS = Map.of("tea", 250, "cake", 400);

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            Order order = new Order(request.getParameter("item"), Integer.parseInt(request.getParameter("quantity")));
            int total = price(order); // ordered
            response.getWriter().print(total); // priced
        }

        private static int price(Order order) {
            return CENTS.get(order.item()) * order.quantity(); // price
        }
    }

    public static void main(String[] arguments) throws Exception {
        Connector connector = new Connector();
        connector.setPort(0);
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("useVirtualThreads", String.valueOf(Runtime.version().feature() >= 21));
        Tomcat tomcat = new Tomcat();
        tomcat.setSilent(true);
        tomcat.setBaseDir("tomcat");
        tomcat.setConnector(connector);
        Tomcat.addServlet(tomcat.addContext("", null), "prices", new Prices()).addMapping("/price");
        tomcat.start();
        Files.move(Files.writeString(Path.of("port.partial"), "" + connector.getLocalPort()), Path.of("port"));
        System.out.println("READY");
        tomcat.getServer().await();
    }
}
