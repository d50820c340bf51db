import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicLong;

/** The counterpart of time_pool.c, with the same input and output. */
public final class TimeHikari {
    private final HikariDataSource pool;
    private final int hold;
    private final boolean queries;
    private final Phaser start = new Phaser(1);
    private final AtomicLong cycles = new AtomicLong();
    private final List<Long> waits = Collections.synchronizedList(new ArrayList<>());
    private volatile boolean over;

    private TimeHikari(String url, int size, int hold, int queries)
            throws InterruptedException {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(url);
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(size);
        this.pool = new HikariDataSource(config);
        this.hold = hold;
        this.queries = queries > 0;
        while (pool.getHikariPoolMXBean().getIdleConnections() < size) {
            Thread.sleep(1);
        }
    }

    private void holdOne() throws Exception {
        long asked = System.nanoTime();
        Connection connection = pool.getConnection();
        long waited = System.nanoTime() - asked;
        Thread.sleep(hold);
        connection.close();
        waits.add(waited);
    }

    private void query() throws Exception {
        try (Connection connection = pool.getConnection();
                PreparedStatement statement = connection.prepareStatement("SELECT 1")) {
            statement.executeQuery().next();
        }
    }

    private void work() {
        long count = 0;
        start.arriveAndAwaitAdvance();
        try {
            for (; !over; count++) {
                if (hold > 0) {
                    holdOne();
                } else if (queries) {
                    query();
                } else {
                    pool.getConnection().close();
                }
            }
        } catch (Exception failure) {
            failure.printStackTrace();
            System.exit(1);
        }
        cycles.addAndGet(count);
    }

    private double run(int threadCount, int duration) throws InterruptedException {
        Thread[] threads = new Thread[threadCount];
        start.bulkRegister(threadCount);
        for (int i = 0; i < threadCount; i++) {
            threads[i] = new Thread(this::work);
            threads[i].start();
        }
        long began = System.nanoTime();
        start.arriveAndAwaitAdvance();
        Thread.sleep(duration);
        over = true;
        for (Thread thread : threads) {
            thread.join();
        }
        double rate = cycles.get() * 1e9 / (System.nanoTime() - began);
        pool.close();
        Collections.sort(waits);
        return waits.isEmpty() ? rate : waits.get(waits.size() * 99 / 100) / 1e6;
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (Scanner input = new Scanner(System.in); input.hasNextInt(); ) {
            int threadCount = input.nextInt();
            TimeHikari trial =
                    new TimeHikari(arguments[0], input.nextInt(), input.nextInt(), input.nextInt());
            System.out.println(trial.run(threadCount, input.nextInt()));
        }
    }
}
