package poolbench;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;

/** A producer's batches and its wait for each: it spins, yields and sleeps as the driver does. */
final class Burst {
    private static final int LOOKS_PER_CLOCK_READ = 128;
    private static final int YIELDS_BEFORE_NAP = 64;
    private static final long NAP_NS = 50_000;

    /** Indices into state, far enough apart that each has a cache line to itself. */
    private static final int LEFT = 32;
    private static final int GATE = 64;

    private static final int SHUT = 0;
    private static final int OPEN = 1;
    private static final int SHUT_WITH_SLEEPER = 2;

    /** Set before any producer starts. */
    static long spinNs;
    static long yieldNs;

    private final int size;
    private final Thread producer = Thread.currentThread();
    private final AtomicIntegerArray state = new AtomicIntegerArray(96);

    Burst(int size) {
        this.size = size;
    }

    void submitAndWait(long first) {
        Pool pool = Bridge.pool;
        state.setPlain(LEFT, size);
        for (int i = 0; i < size; i++) {
            for (int refusals = 1; !pool.offer(new Dispatch(first + i, this)); refusals++) {
                backOff(refusals);
            }
        }
        if (!opensSoon() && state.compareAndSet(GATE, SHUT, SHUT_WITH_SLEEPER)) {
            while (state.get(GATE) != OPEN) {
                LockSupport.park();
            }
        }
        state.setPlain(GATE, SHUT);
    }

    void countDown() {
        if ((size == 1 || state.decrementAndGet(LEFT) == 0)
                && state.getAndSet(GATE, OPEN) == SHUT_WITH_SLEEPER) {
            LockSupport.unpark(producer);
        }
    }

    private static void backOff(int refusals) {
        Ledger.own().add(Ledger.RETRIES, 1);
        if (refusals < YIELDS_BEFORE_NAP) {
            Thread.yield();
        } else {
            LockSupport.parkNanos(NAP_NS);
        }
    }

    private boolean opensSoon() {
        long start = System.nanoTime();
        for (long waited = 0; waited < spinNs + yieldNs; waited = System.nanoTime() - start) {
            if (waited >= spinNs) {
                Thread.yield();
            }
            for (int i = 0; i < LOOKS_PER_CLOCK_READ; i++) {
                if (state.getAcquire(GATE) == OPEN) {
                    return true;
                }
            }
        }
        return false;
    }
}
