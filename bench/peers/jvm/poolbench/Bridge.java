package poolbench;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;

/** Every call between poolbench and Java. The other half is bridge.c. */
final class Bridge {
    private static final int MOST_POOLS = 8;

    static final class Opened {
        final Pool pool;
        final boolean ordered;
        final long expireNs;

        Opened(Pool pool, boolean ordered, long expireNs) {
            this.pool = pool;
            this.ordered = ordered;
            this.expireNs = expireNs;
        }
    }

    /** By their place in the scenario. Both are set before any producer starts. */
    private static final Opened[] OPENED = new Opened[MOST_POOLS];
    /** The one that takes a dispatch shape. */
    static Pool pool;

    private Bridge() {}

    static native int runTask(long function, long argument);

    /** Returns the task to resume, or 0 if it had no waits and has run. */
    static native long startTask(long function, long argument);

    static native long resumeTask(long task);

    static native void disposeTask(long argument);

    static native void work(long number);

    static native void enterWorker();

    static void open(int index, String kind, int core, int max, long keepAliveNs,
            boolean coreTimeout, boolean prestart, String queue, int capacity, String reject,
            long expireNs, boolean joins) throws ReflectiveOperationException {
        Pool made;
        if (kind.equals("tomcat")) {
            // By name, since a build without Tomcat's jars leaves the class out.
            made = (Pool) Class.forName("poolbench.Tomcat")
                    .getDeclaredConstructor(int.class, int.class, long.class, int.class)
                    .newInstance(core, max, keepAliveNs, capacity);
        } else if (kind.equals("forkjoin")) {
            made = new ForkJoin(core, joins);
        } else if (kind.equals("virtual")) {
            made = new Virtual();
        } else {
            Executor executor = new Executor(core, max, keepAliveNs, queue, capacity, reject);
            executor.allowCoreThreadTimeOut(coreTimeout);
            if (prestart) {
                executor.prestartAllCoreThreads();
            }
            made = executor;
        }
        OPENED[index] = new Opened(made, queue.equals("priority"), expireNs);
    }

    static boolean submit(int index, long function, long argument, int priority) {
        Opened target = OPENED[index];
        return target.pool.offer(new NativeTask(function, argument, priority, target));
    }

    static void wake(long task) {
        Virtual.wake(task);
    }

    static long[] probe(int index) {
        return OPENED[index].pool.probe();
    }

    static void stop(int index) throws InterruptedException {
        OPENED[index].pool.shutdown();
        OPENED[index].pool.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    }

    static int largestPool(int index) {
        return OPENED[index].pool.getLargestPoolSize();
    }

    static String version(int index) {
        return OPENED[index].pool.version();
    }

    static long compilingMs() {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        return compiler == null ? 0 : compiler.getTotalCompilationTime();
    }

    static void begin(int index, int treeSize, boolean joins, boolean works, long spinNs,
            long yieldNs) {
        pool = OPENED[index].pool;
        Ledger.reset();
        Dispatch.treeSize = treeSize;
        Dispatch.joins = joins;
        Dispatch.works = works;
        Burst.spinNs = spinNs;
        Burst.yieldNs = yieldNs;
    }

    static int offer(long first, long stride, int count) {
        Pool current = pool;
        int accepted = 0;
        while (accepted < count && current.offer(new Dispatch(first + accepted * stride, null))) {
            accepted++;
        }
        return accepted;
    }

    static void bursts(long first, int batch, int rounds) {
        Burst burst = new Burst(batch);
        for (int round = 0; round < rounds; round++) {
            burst.submitAndWait(first + (long) round * batch);
        }
    }

    static long[] addUp(int index) {
        return Ledger.addUp();
    }
}
