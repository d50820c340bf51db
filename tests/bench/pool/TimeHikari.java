import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicLong;

/** The counterpart of time_pool.c, with the same input and output. race.py writes the stubs. */
public final class TimeHikari {
    private final HikariDataSource pool;
    private final int hold;
    private final Phaser start = new Phaser(1);
    private final AtomicLong cycles = new AtomicLong();
    private final List<Long> waits = Collections.synchronizedList(new ArrayList<>());
    private volatile boolean over;

    private TimeHikari(int size, int hold) throws InterruptedException {
        HikariConfig config = new HikariConfig();
        config.setDataSource(new StubDataSource());
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(size);
        this.pool = new HikariDataSource(config);
        this.hold = hold;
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

    private void work() {
        long count = 0;
        start.arriveAndAwaitAdvance();
        try {
            for (; !over; count++) {
                if (hold > 0) {
                    holdOne();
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
            TimeHikari trial = new TimeHikari(input.nextInt(), input.nextInt());
            System.out.println(trial.run(threadCount, input.nextInt()));
        }
    }
}
