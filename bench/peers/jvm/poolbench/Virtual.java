package poolbench;

import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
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
    private static final long RESUME_EVERY_MS = 250;

    private static final ReentrantLock LOCK = new ReentrantLock();
    private static final Map<Long, Thread> AWAITING = new ConcurrentHashMap<>();

    // One timer resumes all the waiters. Were each to park with a time-out, the cancelled time-outs
    // would make other tasks' sleeps end late on JDK 25, and halve a resource's throughput.
    static {
        new Timer(true).schedule(new TimerTask() {
            @Override
            public void run() {
                AWAITING.values().forEach(LockSupport::unpark);
            }
        }, RESUME_EVERY_MS, RESUME_EVERY_MS);
    }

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

    /** Returns what the task waits for next. */
    private static long awaitWake(long task) {
        AWAITING.put(task, Thread.currentThread());
        // The wake may have come already, so the task looks again before it parks.
        long next = Bridge.resumeTask(task);
        for (; next == AWAITS_WAKE; next = Bridge.resumeTask(task)) {
            LockSupport.park();
        }
        // If the task has ended, another may have its address by now.
        AWAITING.remove(task, Thread.currentThread());
        return next;
    }

    private static void play(long task) {
        long next = Bridge.resumeTask(task);
        while (next != ENDED) {
            if (next == AWAITS_WAKE) {
                next = awaitWake(task);
                continue;
            }
            if (next == WANTS_LOCK) {
                resumeWithLock(task);
            } else {
                LockSupport.parkNanos(next);
            }
            next = Bridge.resumeTask(task);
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
