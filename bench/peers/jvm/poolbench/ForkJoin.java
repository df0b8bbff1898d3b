package poolbench;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicInteger;

/** The JDK's ForkJoinPool, in its first-in, first-out mode unless tasks are joined. */
final class ForkJoin extends ForkJoinPool implements Pool {
    private final AtomicInteger largest = new AtomicInteger();

    static final class Worker extends ForkJoinWorkerThread {
        Ledger ledger;

        Worker(ForkJoinPool pool) {
            super(pool);
        }

        @Override
        protected void onStart() {
            Bridge.enterWorker();
            ledger = Ledger.claim();
            ForkJoin pool = (ForkJoin) getPool();
            pool.largest.accumulateAndGet(pool.getPoolSize(), Math::max);
        }

        @Override
        protected void onTermination(Throwable cause) {
            if (ledger != null) {
                ledger.giveBack();
            }
        }
    }

    ForkJoin(int threads, boolean joins) {
        super(threads, Worker::new, null, !joins);
    }

    /** From a worker, this pushes to the worker's own deque, as fork does. */
    @Override
    public boolean offer(Task task) {
        execute((ForkJoinTask<?>) task);
        return true;
    }

    @Override
    public long[] probe() {
        long queued = getQueuedSubmissionCount() + getQueuedTaskCount();
        return new long[] {getPoolSize(), queued, getActiveThreadCount()};
    }

    @Override
    public int getLargestPoolSize() {
        return largest.get();
    }
}
