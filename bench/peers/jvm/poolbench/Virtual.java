package poolbench;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A virtual thread for each task. A thread that blocks in a native frame keeps its carrier, so a
 * task comes back here whenever it has to wait: see workloads/driver/resumable.h.
 */
final class Virtual implements Pool {
    private static final long ENDED = 0;
    private static final long WANTS_LOCK = -1;
    private static final long AWAITS_WAKE = -2;
    private static final long LONGEST_PARK_NS = 250_000_000;

    private static final ReentrantLock LOCK = new ReentrantLock();
    private static final Map<Long, Thread> AWAITING = new ConcurrentHashMap<>();

    private final ThreadFactory factory;
    /** Cheap beside starting a thread; the JDK's own executor keeps a set of them. */
    private final AtomicInteger alive = new AtomicInteger();
    private final AtomicInteger largest = new AtomicInteger();

    /** By reflection, so that the jar builds and loads on older JDKs too. */
    Virtual() throws ReflectiveOperationException {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        factory = (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory")
                .invoke(builder);
    }

    static void wake(long task) {
        LockSupport.unpark(AWAITING.get(task));
    }

    private static void resumeWithLock(long task) {
        LOCK.lock();
        try {
            Bridge.resumeTask(task);
        } finally {
            LOCK.unlock();
        }
    }

    private static void play(long task) {
        boolean wakeable = false;
        long next = Bridge.resumeTask(task);
        while (next != ENDED) {
            if (next == WANTS_LOCK) {
                resumeWithLock(task);
            } else if (next == AWAITS_WAKE && !wakeable) {
                // The wake may have come already, so the task looks again before it parks.
                AWAITING.put(task, Thread.currentThread());
                wakeable = true;
            } else {
                LockSupport.parkNanos(next == AWAITS_WAKE ? LONGEST_PARK_NS : next);
            }
            next = Bridge.resumeTask(task);
        }
        if (wakeable) {
            // By now another task may have this one's address.
            AWAITING.remove(task, Thread.currentThread());
        }
    }

    @Override
    public void execute(Runnable given) {
        NativeTask task = (NativeTask) given;
        int now = alive.incrementAndGet();
        if (now > largest.get()) {
            largest.accumulateAndGet(now, Math::max);
        }
        factory.newThread(() -> {
            long unfinished = Bridge.startTask(task.function, task.argument);
            if (unfinished != 0) {
                play(unfinished);
            }
            alive.decrementAndGet();
        }).start();
    }

    @Override
    public void shutdown() {}

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        while (alive.get() > 0) {
            Thread.sleep(1);
        }
        return true;
    }

    @Override
    public long[] probe() {
        int threads = alive.get();
        return new long[] {threads, 0, threads};
    }

    @Override
    public int getLargestPoolSize() {
        return largest.get();
    }
}
