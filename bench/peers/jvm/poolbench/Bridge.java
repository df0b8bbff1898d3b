package poolbench;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;

/** Every call between poolbench and Java. The other half is bridge.c. */
final class Bridge {
    /** Set before any producer starts. */
    static Pool pool;

    private Bridge() {}

    static native int runTask(long function, long argument);

    static native void disposeTask(long argument);

    static native void work(long number);

    static native void enterWorker();

    static void open(String kind, int core, int max, long keepAliveNs, boolean coreTimeout,
            boolean prestart, String queue, int capacity, String reject)
            throws ReflectiveOperationException {
        if (kind.equals("tomcat")) {
            // By name, since a build without Tomcat's jars leaves the class out.
            pool = (Pool) Class.forName("poolbench.Tomcat")
                    .getDeclaredConstructor(int.class, int.class, long.class, int.class)
                    .newInstance(core, max, keepAliveNs, capacity);
            return;
        }
        if (kind.equals("forkjoin")) {
            pool = new ForkJoin(core);
            return;
        }
        Executor executor = new Executor(core, max, keepAliveNs, queue, capacity, reject);
        executor.allowCoreThreadTimeOut(coreTimeout);
        if (prestart) {
            executor.prestartAllCoreThreads();
        }
        pool = executor;
    }

    static boolean submit(long function, long argument, int priority) {
        return pool.offer(new NativeTask(function, argument, priority));
    }

    static long[] probe() {
        return pool.probe();
    }

    static void stop() throws InterruptedException {
        pool.shutdown();
        pool.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    }

    static int largestPool() {
        return pool.getLargestPoolSize();
    }

    static String version() {
        return pool.version();
    }

    static long compilingMs() {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        return compiler == null ? 0 : compiler.getTotalCompilationTime();
    }

    static void begin(int treeSize, boolean works, long spinNs, long yieldNs) {
        Ledger.reset();
        Dispatch.treeSize = treeSize;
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

    static long[] addUp() {
        return Ledger.addUp();
    }
}
