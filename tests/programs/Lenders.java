import com.sun.net.httpserver.HttpServer;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.time.Duration;
import javax.sql.DataSource;
import org.apache.commons.pool2.BaseKeyedPooledObjectFactory;
import org.apache.commons.pool2.BasePooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericKeyedObjectPool;
import org.apache.commons.pool2.impl.GenericObjectPool;
import org.apache.commons.pool2.impl.GenericObjectPoolConfig;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.apache.hc.core5.util.Timeout;

/** A pool of each library behind one interface. Each method takes its name, and how long a borrower waits. */
final class Lenders {
    interface Lender {
        AutoCloseable lend() throws Exception;
    }

    static final int SIZE = 3;

    /** Debian's H2 needs JDK 11. On JDK 8 the pools get connections that answer every call with a default. */
    static final class NoDatabase {
        static DataSource open() {
            return proxy(DataSource.class);
        }

        private static <T> T proxy(Class<T> type) {
            return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, args) -> {
                    Class<?> result = method.getReturnType();
                    if (result == Connection.class) return proxy(Connection.class);
                    if (result == boolean.class) return !method.getName().equals("isClosed");
                    return result == int.class ? (Object) 0 : null;
                }));
        }
    }

    static String database(String name) {
        return "jdbc:h2:mem:" + name.replace(' ', '_');
    }

    static Lender hikari(String name, int millis) {
        HikariConfig config = new HikariConfig();
        if (System.getProperty("java.version").startsWith("1.8"))
            config.setDataSource(NoDatabase.open());
        else
            config.setJdbcUrl(database(name));
        config.setPoolName(name);
        config.setMaximumPoolSize(SIZE);
        config.setConnectionTimeout(millis);
        return new HikariDataSource(config)::getConnection;
    }

    static Lender dbcp(String name, int millis) {
        org.apache.commons.dbcp2.BasicDataSource source = new org.apache.commons.dbcp2.BasicDataSource();
        source.setUrl(database(name) + ";PASSWORD=hunter2");
        source.setMaxTotal(SIZE);
        source.setMaxWaitMillis(millis);
        return source::getConnection;
    }

    /** Tomcat's own libraries need JDK 11, so they are kept in a class that is loaded only when it is used. */
    static final class OfTomcat {
        static Lender dbcp(String name, int millis) {
            org.apache.tomcat.dbcp.dbcp2.BasicDataSource source = new org.apache.tomcat.dbcp.dbcp2.BasicDataSource();
            source.setUrl(database(name));
            source.setMaxTotal(SIZE);
            source.setMaxWait(Duration.ofMillis(millis));
            return source::getConnection;
        }

        static Lender jdbc(String name, int millis) {
            org.apache.tomcat.jdbc.pool.DataSource source = new org.apache.tomcat.jdbc.pool.DataSource();
            source.setName(name);
            source.setDriverClassName("org.h2.Driver");
            source.setUrl(database(name));
            source.setInitialSize(1);
            source.setMinIdle(1);
            source.setMaxIdle(SIZE);
            source.setMaxActive(SIZE);
            source.setMaxWait(millis);
            return source::getConnection;
        }
    }

    static Lender tomcatDbcp(String name, int millis) {
        return OfTomcat.dbcp(name, millis);
    }

    static Lender tomcatJdbc(String name, int millis) {
        return OfTomcat.jdbc(name, millis);
    }

    static Lender future(String name, int millis) {
        return new future.hikari.util.ConcurrentBag()::borrow;
    }

    static final class Parser {}

    static Lender objects(String name, int millis) {
        GenericObjectPoolConfig<Parser> config = new GenericObjectPoolConfig<>();
        config.setJmxNamePrefix(name);
        config.setMaxTotal(SIZE);
        config.setMaxWait(Duration.ofMillis(millis));
        GenericObjectPool<Parser> pool = new GenericObjectPool<>(new BasePooledObjectFactory<Parser>() {
            public Parser create() {
                return new Parser();
            }

            public PooledObject<Parser> wrap(Parser parser) {
                return new DefaultPooledObject<>(parser);
            }
        }, config);
        return () -> {
            Parser parser = pool.borrowObject();
            return () -> pool.returnObject(parser);
        };
    }

    static Lender keyed(String name, int millis) throws Exception {
        GenericKeyedObjectPool<String, Parser> pool =
            new GenericKeyedObjectPool<>(new BaseKeyedPooledObjectFactory<String, Parser>() {
                public Parser create(String key) {
                    return new Parser();
                }

                public PooledObject<Parser> wrap(Parser parser) {
                    return new DefaultPooledObject<>(parser);
                }
            });
        pool.setMaxTotalPerKey(SIZE);
        pool.setMaxWait(Duration.ofMillis(millis));
        pool.addObject("another key");
        return () -> {
            Parser parser = pool.borrowObject(name);
            return () -> pool.returnObject(name, parser);
        };
    }

    /** The server of a silent scene never answers. */
    private static String backend(String name) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
        server.createContext("/", exchange -> {
            if (name.contains("silent")) return;
            exchange.sendResponseHeaders(200, 1);
            exchange.getResponseBody().write('!');
            exchange.close();
        });
        server.start();
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/";
    }

    static Lender http4(String name, int millis) throws IOException {
        String url = backend(name);
        org.apache.http.impl.client.CloseableHttpClient client =
            org.apache.http.impl.client.HttpClients.custom()
                .setMaxConnPerRoute(SIZE)
                .setDefaultRequestConfig(
                    org.apache.http.client.config.RequestConfig.custom().setConnectionRequestTimeout(millis).build())
                .build();
        return () -> client.execute(new org.apache.http.client.methods.HttpGet(url));
    }

    private static Lender http5(String name, PoolingHttpClientConnectionManagerBuilder pool, int millis)
        throws IOException {
        String url = backend(name);
        org.apache.hc.client5.http.impl.classic.CloseableHttpClient client =
            org.apache.hc.client5.http.impl.classic.HttpClients.custom()
                .setConnectionManager(pool.build())
                .setDefaultRequestConfig(org.apache.hc.client5.http.config.RequestConfig.custom()
                                             .setConnectionRequestTimeout(Timeout.ofMilliseconds(millis))
                                             .build())
                .build();
        return () -> client.executeOpen(null, new org.apache.hc.client5.http.classic.methods.HttpGet(url), null);
    }

    static Lender strict(String name, int millis) throws IOException {
        return http5(name, PoolingHttpClientConnectionManagerBuilder.create().setMaxConnPerRoute(SIZE), millis);
    }

    /** It is the limit of all routes together that is reached. */
    static Lender total(String name, int millis) throws IOException {
        return http5(name, PoolingHttpClientConnectionManagerBuilder.create().setMaxConnTotal(SIZE), millis);
    }

    static Lender lax(String name, int millis) throws IOException {
        return http5(name,
            PoolingHttpClientConnectionManagerBuilder.create()
                .setPoolConcurrencyPolicy(PoolConcurrencyPolicy.LAX)
                .setMaxConnPerRoute(SIZE),
            millis);
    }
}
