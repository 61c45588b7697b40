import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;

/** Statements that wait for rows of H2: one that a lost connection has locked, and one that a sleeper has. */
public class Rows {
    static Connection lock(String database) throws SQLException {
        Connection connection = DriverManager.getConnection("jdbc:h2:mem:" + database + ";LOCK_TIMEOUT=600000");
        connection.createStatement().execute("create table if not exists t(v int) as select 1");
        connection.setAutoCommit(false);
        connection.createStatement().execute("update t set v = v + 1");
        return connection;
    }

    static void lost() throws SQLException {
        lock("lost");
        Crew.start("late", 1, () -> lock("lost"));
    }

    static void kept() throws InterruptedException {
        CountDownLatch locked = new CountDownLatch(1);
        Crew.start("batch", 1, () -> {
            try (Connection connection = lock("kept")) {
                locked.countDown();
                Thread.sleep(3_600_000);
                connection.commit();
            }
        });
        locked.await();
        Crew.start("updater", 1, () -> lock("kept"));
    }

    public static void main(String[] args) throws Exception {
        lost();
        kept();
        Stage.serve();
    }
}
