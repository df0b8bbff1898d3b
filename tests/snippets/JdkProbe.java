import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Offers tasks to a JDK pool, and prints what it did as in `cases`. */
final class JdkProbe {
    static String expiry(int core, int max, boolean coreTimesOut, long keepAliveNs) {
        return coreTimesOut ? "all:" + keepAliveNs : core < max ? "spare:" + keepAliveNs : "never";
    }

    static void probe(String name, ThreadPoolExecutor pool, int tasks) throws Exception {
        probe(name, pool, pool, tasks);
    }

    /** The tasks go through `front`, which is meant to pass them to `pool`. */
    static void probe(String name, Executor front, ThreadPoolExecutor pool, int tasks)
            throws Exception {
        char[] fates = new char[tasks];
        Arrays.fill(fates, 'd');
        int prestarted = pool.getPoolSize();
        Thread caller = Thread.currentThread();
        Semaphore started = new Semaphore(0);
        CompletableFuture<Void> gate = new CompletableFuture<>();
        for (int offered = 0, running = 0; offered < tasks;) {
            int number = offered++;
            try {
                front.execute(() -> {
                    if (Thread.currentThread() == caller) {
                        fates[number] = 'c';
                        return;
                    }
                    fates[number] = gate.isDone() ? 'q' : 'r';
                    started.release();
                    gate.join();
                });
            } catch (RejectedExecutionException refused) {
                fates[number] = 'x';
            }
            for (; running < Math.min(offered, pool.getPoolSize()); running++) {
                started.acquire();
            }
        }
        gate.complete(null);
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.HOURS);
        System.out.println(name + " " + new String(fates) + " "
                + expiry(pool.getCorePoolSize(), pool.getMaximumPoolSize(),
                        pool.allowsCoreThreadTimeOut(), pool.getKeepAliveTime(TimeUnit.NANOSECONDS))
                + " " + prestarted);
    }
}
