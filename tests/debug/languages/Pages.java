import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.jasper.servlet.JasperInitializer;

/** Serves the JSP pages of a folder on loopback, asks for two of them, and ends. */
public final class Pages {
    public static void main(String[] arguments) throws Exception {
        Connector connector = new Connector();
        connector.setPort(0);
        connector.setProperty("address", "127.0.0.1");
        Tomcat tomcat = new Tomcat();
        tomcat.setSilent(true);
        tomcat.setBaseDir(Files.createDirectories(Path.of(arguments[1])).toString());
        tomcat.setConnector(connector);
        Context context = tomcat.addContext("", arguments[0]);
        context.addServletContainerInitializer(new JasperInitializer(), null);
        context.setJarScanner(new org.apache.tomcat.util.scan.StandardJarScanner() {
            { setScanClassPath(false); }
        });
        Tomcat.initWebappDefaults(context);
        tomcat.start();
        for (String page : new String[] {"/cart/index.jsp", "/index.jsp"})
            URI.create("http://127.0.0.1:" + connector.getLocalPort() + page).toURL().openStream().close();
        System.exit(0);
    }
}
