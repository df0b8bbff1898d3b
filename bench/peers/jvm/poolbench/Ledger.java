package poolbench;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLongArray;

/** One thread's books, in the columns of workloads/driver/books.h. */
final class Ledger {
    static final int COMPLETED = 0;
    static final int BALANCE = 1;
    static final int REJECTED = 3;
    static final int DROPPED = 4;
    static final int STARTED = 5;
    static final int RETRIES = 7;

    private static final int COLUMNS = 8;
    private static final int CALLER_RAN = COLUMNS;
    private static final int WORKERS = COLUMNS + 1;

    /** On each side of the counts, since the collector may move two ledgers next to each other. */
    private static final int PADDING = 16;

    private static final Queue<Ledger> ALL = new ConcurrentLinkedQueue<>();
    private static final Queue<Ledger> SPARE = new ConcurrentLinkedQueue<>();
    private static final ThreadLocal<Ledger> OF_CALLER =
            ThreadLocal.withInitial(() -> new Ledger(true));

    private final AtomicLongArray counts = new AtomicLongArray(COLUMNS + 2 * PADDING);
    private final boolean ofCaller;

    private Ledger(boolean ofCaller) {
        this.ofCaller = ofCaller;
        ALL.add(this);
    }

    /** For a new worker, which gives it back when it ends. */
    static Ledger claim() {
        Ledger spare = SPARE.poll();
        return spare != null ? spare : new Ledger(false);
    }

    void giveBack() {
        SPARE.add(this);
    }

    /** A worker's is a field of its thread, which is quicker to reach than a ThreadLocal. */
    static Ledger own() {
        Thread thread = Thread.currentThread();
        if (thread instanceof Executor.Worker) {
            return ((Executor.Worker) thread).ledger;
        }
        if (thread instanceof ForkJoin.Worker) {
            return ((ForkJoin.Worker) thread).ledger;
        }
        return OF_CALLER.get();
    }

    void add(int column, long amount) {
        counts.setRelease(PADDING + column, counts.getPlain(PADDING + column) + amount);
    }

    static long checksum(long number) {
        long product = number * 0x9e3779b97f4a7c15L;
        return product ^ (product >>> 32);
    }

    static void reset() {
        for (Ledger each : ALL) {
            for (int column = 0; column < COLUMNS; column++) {
                each.counts.set(PADDING + column, 0);
            }
        }
    }

    static long[] addUp() {
        long[] totals = new long[WORKERS + 1];
        for (Ledger each : ALL) {
            for (int column = 0; column < COLUMNS; column++) {
                totals[column] += each.counts.getAcquire(PADDING + column);
            }
            long completed = each.counts.getAcquire(PADDING + COMPLETED);
            if (each.ofCaller) {
                totals[CALLER_RAN] += completed;
            } else if (completed > 0 || each.counts.getAcquire(PADDING + STARTED) > 0) {
                totals[WORKERS]++;
            }
        }
        return totals;
    }
}
