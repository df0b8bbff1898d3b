import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The operations of cases/futures.c and cases/timers.c on the JDK's executors, step for step.
 *
 * <p>Arguments: OPERATION PENDING WORKERS SAMPLES. Prints JSON: the Java version, and each sample's
 * nanoseconds per operation. A JVM measures one operation, so that no other shapes its compilation.
 */
public final class JdkMicro {
    private static final int BATCH = 1000;
    private static final int RIVALS = 4;
    private static final long LONGEST_SHORT_DELAY_NS = 100_000;
    private static final long WARM_UP_NS = 1_500_000_000;
    private static final long SAMPLE_NS = 150_000_000;
    private static final Object TOKEN = new Object();
    private static final Callable<Object> ECHO = () -> TOKEN;

    /** Does the operation BATCH times. */
    private interface Batch {
        void run() throws Exception;
    }

    private final ThreadPoolExecutor pool;
    private final ScheduledThreadPoolExecutor scheduler;
    private final Future<?>[] futures = new Future<?>[BATCH];
    private final List<Callable<Object>> echoes = new ArrayList<>(Collections.nCopies(BATCH, ECHO));
    private final Future<?>[] timers;
    private final boolean areTimeouts;
    private long random;
    private int oldest;

    private JdkMicro(String operation, int pending, int workers) {
        boolean schedules = operation.startsWith("schedule");
        areTimeouts = operation.equals("schedule_timeout");
        scheduler = new ScheduledThreadPoolExecutor(workers);
        scheduler.setRemoveOnCancelPolicy(true);
        pool = schedules ? scheduler : (ThreadPoolExecutor) Executors.newFixedThreadPool(workers);
        pool.prestartAllCoreThreads();
        timers = new Future<?>[pending];
        for (int i = 0; i < pending; i++) setTimer(i);
    }

    private static void require(boolean holds) {
        if (!holds) throw new IllegalStateException("the benchmark went wrong");
    }

    private static void collect(Future<?> future) throws Exception {
        require(future.get() == TOKEN);
    }

    private void roundTrips() throws Exception {
        for (int i = 0; i < BATCH; i++) collect(pool.submit(ECHO));
    }

    private void submitBatch() throws Exception {
        for (int i = 0; i < BATCH; i++) futures[i] = pool.submit(ECHO);
        for (Future<?> future : futures) collect(future);
    }

    private void invokeAll() throws Exception {
        for (Future<?> future : pool.invokeAll(echoes)) collect(future);
    }

    private void invokeAny() throws Exception {
        List<Callable<Object>> rivals = new ArrayList<>(echoes.subList(0, RIVALS));
        for (int i = 0; i < BATCH; i++) require(pool.invokeAny(rivals) == TOKEN);
    }

    private void completeBatch() throws Exception {
        CompletionService<Object> service = new ExecutorCompletionService<>(pool);
        for (int i = 0; i < BATCH; i++) service.submit(ECHO);
        for (int i = 0; i < BATCH; i++) collect(service.take());
    }

    private void runDueTimers() throws Exception {
        for (int i = 0; i < BATCH; i++) futures[i] = scheduler.schedule(ECHO, 0, TimeUnit.SECONDS);
        for (Future<?> future : futures) collect(future);
    }

    private long draw() {
        random = random * 6364136223846793005L + 1442695040888963407L;
        return random >>> 33;
    }

    private void setTimer(int index) {
        long delay = areTimeouts ? TimeUnit.MINUTES.toNanos(1)
                                 : TimeUnit.DAYS.toNanos(1) + draw() * 1000;
        timers[index] = scheduler.schedule(ECHO, delay, TimeUnit.NANOSECONDS);
    }

    private void replaceTimer(int index) {
        require(timers[index].cancel(false));
        setTimer(index);
    }

    private void replaceTimers() {
        for (int i = 0; i < BATCH; i++) replaceTimer((int) (draw() * timers.length >> 31));
    }

    private void replaceOldest() {
        for (int i = 0; i < BATCH; i++) {
            replaceTimer(oldest);
            oldest = oldest + 1 < timers.length ? oldest + 1 : 0;
        }
    }

    private void runShortTimers() throws Exception {
        for (int i = 0; i < BATCH; i++) {
            long delay = draw() * LONGEST_SHORT_DELAY_NS >> 31;
            futures[i] = scheduler.schedule(ECHO, delay, TimeUnit.NANOSECONDS);
        }
        for (Future<?> future : futures) collect(future);
    }

    private Batch batchOf(String operation) {
        return switch (operation) {
            case "future_round_trip" -> this::roundTrips;
            case "future_batch" -> this::submitBatch;
            case "invoke_all" -> this::invokeAll;
            case "invoke_any" -> this::invokeAny;
            case "completions" -> this::completeBatch;
            case "schedule_run" -> this::runDueTimers;
            case "schedule_fire" -> this::runShortTimers;
            case "schedule_timeout" -> this::replaceOldest;
            case "schedule_cancel" -> this::replaceTimers;
            default -> throw new IllegalArgumentException("no operation " + operation);
        };
    }

    private static double nanosEach(Batch batch, long duration) throws Exception {
        long start = System.nanoTime(), elapsed, count = 0;
        do {
            batch.run();
            count += BATCH;
            elapsed = System.nanoTime() - start;
        } while (elapsed < duration);
        return (double) elapsed / count;
    }

    public static void main(String[] args) throws Exception {
        String operation = args[0];
        JdkMicro micro = new JdkMicro(operation, Integer.parseInt(args[1]),
                                      Integer.parseInt(args[2]));
        try {
            Batch batch = micro.batchOf(operation);
            double[] samples = new double[Integer.parseInt(args[3])];
            nanosEach(batch, WARM_UP_NS);
            for (int i = 0; i < samples.length; i++) samples[i] = nanosEach(batch, SAMPLE_NS);
            System.out.printf("{\"version\": \"%s\", \"samples\": %s}%n",
                              System.getProperty("java.version"), Arrays.toString(samples));
        } finally {
            micro.pool.shutdownNow();
        }
    }
}
