import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;

/** Embedded Tomcat without a connector, with five copies of a web application. Each line of input names a method. */
public final class Redeployed {
    static final class Cart {
        final List<byte[]> items = new ArrayList<>(List.of(new byte[1000], new byte[1000], new byte[1000]));
    }

    /** Each deployment loads its own. */
    public static final class Application implements ServletContextListener {
        static final byte[] TEMPLATES = new byte[200_000];
        static final ThreadLocal<Application> CURRENT = new ThreadLocal<>();

        @Override
        public void contextInitialized(ServletContextEvent event) {
            String leak = System.getProperty("leak", "");
            if (leak.equals("local")) CURRENT.set(this);
            if (leak.equals("filter")) Logger.getGlobal().setFilter(record -> TEMPLATES.length > 0);
        }
    }

    static final List<Context> CONTEXTS = new ArrayList<>();

    static void sessions() {
        for (int i = 0; i < 3400; i++)
            CONTEXTS.get(1).getManager().createSession(null).getSession().setAttribute("cart", new Cart());
        CONTEXTS.clear();
    }

    static void redeploy() throws Exception {
        for (String leak : new String[] {"local", "local", "filter", "", ""}) {
            System.setProperty("leak", leak);
            CONTEXTS.get(0).stop();
            CONTEXTS.get(0).addApplicationListener("Redeployed$Application");
            CONTEXTS.get(0).start();
        }
    }

    public static void main(String[] arguments) throws Exception {
        String file = "Redeployed$Application.class";
        Path classes = Files.createDirectories(Path.of("shop/WEB-INF/classes"));
        Files.write(classes.resolve(file), Redeployed.class.getResourceAsStream(file).readAllBytes());
        Tomcat tomcat = new Tomcat();
        tomcat.setSilent(true);
        tomcat.setBaseDir("tomcat");
        for (int i = 0; i < 5; i++) {
            String folder = Path.of("shop").toAbsolutePath().toString();
            StandardContext context = (StandardContext) tomcat.addContext("/shop" + i, folder);
            context.addApplicationListener("Redeployed$Application");
            context.setClearReferencesThreadLocals(false);
            context.setClearReferencesRmiTargets(false);
            CONTEXTS.add(context);
        }
        tomcat.start();
        Troubles.play(Redeployed.class, arguments);
    }
}
