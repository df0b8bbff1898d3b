package poolbench;

import java.util.Comparator;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The JDK's ThreadPoolExecutor. */
final class Executor extends ThreadPoolExecutor implements Pool {
    /** Made once: AbortPolicy would charge each refusal for a message and a stack trace. */
    static final RejectedExecutionException REFUSED = new RejectedExecutionException();

    static final class Worker extends Thread {
        Ledger ledger;

        Worker(Runnable loop) {
            super(loop);
            setDaemon(true);
        }

        @Override
        public void run() {
            Bridge.enterWorker();
            ledger = Ledger.claim();
            try {
                super.run();
            } catch (Task.Failed alreadyBooked) {
                // The executor has replaced this worker.
            } finally {
                ledger.giveBack();
            }
        }
    }

    Executor(int core, int max, long keepAliveNs, String queue, int capacity, String reject) {
        super(core, max, keepAliveNs, TimeUnit.NANOSECONDS, queueOf(queue, capacity), Worker::new,
                policyOf(reject));
    }

    private static BlockingQueue<Runnable> queueOf(String kind, int capacity) {
        switch (kind) {
            case "array":
                return new ArrayBlockingQueue<>(capacity);
            case "linked":
                return new LinkedBlockingQueue<>(capacity);
            case "synchronous":
                return new SynchronousQueue<>();
            case "priority":
                return new PriorityBlockingQueue<>(1024,
                        Comparator.comparingInt((Runnable task) -> ((Task) task).priority())
                                .thenComparingLong(task -> ((Task) task).sequence()));
            default:
                throw new IllegalArgumentException(kind);
        }
    }

    /** The JDK's own policies would not say which task they dropped. */
    private static RejectedExecutionHandler policyOf(String name) {
        switch (name) {
            case "abort":
                return (task, pool) -> {
                    throw REFUSED;
                };
            case "discard":
                return (task, pool) -> ((Task) task).drop();
            case "discard-oldest":
                return Executor::discardOldest;
            case "caller-runs":
                return (task, pool) -> ((Task) task).perform();
            default:
                throw new IllegalArgumentException(name);
        }
    }

    private static void discardOldest(Runnable task, ThreadPoolExecutor pool) {
        Task oldest = (Task) pool.getQueue().poll();
        if (oldest != null) {
            oldest.drop();
        }
        if (oldest != null || pool.getQueue().remainingCapacity() > 0) {
            pool.execute(task);
        } else {
            ((Task) task).drop();
        }
    }

    @Override
    public long[] probe() {
        return new long[] {getPoolSize(), getQueue().size(), getActiveCount()};
    }
}
