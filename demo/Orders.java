import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** Hangs under load: each order holds one connection of the pool while it asks for a second. */
public class Orders {
    static final HikariDataSource POOL = new HikariDataSource();

    static Void placeOrder() throws SQLException, InterruptedException {
        try (Connection connection = POOL.getConnection()) {
            chargeCard();
            long invoice = nextInvoiceNumber();
            execute(connection, "insert into orders values (" + invoice + ")");
        }
        return null;
    }

    static long nextInvoiceNumber() throws SQLException {
        try (Connection connection = POOL.getConnection()) {
            return nextInvoiceNumber(connection);
        }
    }

    static long nextInvoiceNumber(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
             ResultSet row = statement.executeQuery("select next value for invoices")) {
            row.next();
            return row.getLong(1);
        }
    }

    static void chargeCard() throws InterruptedException {
        Thread.sleep(300);
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    public static void main(String[] args) throws Exception {
        POOL.setPoolName("orders-db");
        POOL.setJdbcUrl("jdbc:h2:mem:orders");
        POOL.setMaximumPoolSize(4);
        POOL.setConnectionTimeout(3_600_000);
        try (Connection connection = POOL.getConnection()) {
            execute(connection, "create table orders (invoice bigint); create sequence invoices");
        }
        AtomicInteger workers = new AtomicInteger();
        ThreadPoolExecutor server = (ThreadPoolExecutor) Executors.newFixedThreadPool(
            12, task -> new Thread(task, "http-" + workers.incrementAndGet()));
        server.submit(Orders::placeOrder).get();
        for (int i = 0; i < 40; i++) server.submit(Orders::placeOrder);
        while (true) {
            Thread.sleep(1000);
            System.out.printf("orders: %d done, %d in progress, %d queued%n", server.getCompletedTaskCount(),
                server.getActiveCount(), server.getQueue().size());
        }
    }
}
