package poolbench;

/** A task of a flood, tree or burst. It does what its twin in workloads/driver/shapes does. */
@SuppressWarnings("serial")
final class Dispatch extends Task {
    private static final long NODE_MASK = (1 << 16) - 1;

    /** Set before any producer starts. */
    static int treeSize;
    static boolean works;

    private final long number;
    private final Burst burst;

    Dispatch(long number, Burst burst) {
        this.number = number;
        this.burst = burst;
    }

    @Override
    boolean perform() {
        Ledger own = Ledger.own();
        if (works) {
            own.add(Ledger.STARTED, 1);
            Bridge.work(number);
        }
        if (treeSize > 0) {
            branch(own);
        }
        settle(own, Ledger.COMPLETED, 1);
        return true;
    }

    @Override
    void drop() {
        settle(Ledger.own(), Ledger.DROPPED, 1 + descendants(number));
    }

    @Override
    long sequence() {
        return number;
    }

    private void settle(Ledger own, int how, long tasks) {
        own.add(Ledger.BALANCE, -Ledger.checksum(number));
        own.add(how, tasks);
        if (burst != null) {
            burst.countDown();
        }
    }

    private void branch(Ledger own) {
        long node = number & NODE_MASK;
        long end = Math.min(2 * node + 3, treeSize);
        for (long childNode = 2 * node + 1; childNode < end; childNode++) {
            long child = number - node + childNode;
            if (Bridge.pool.offer(new Dispatch(child, null))) {
                own.add(Ledger.BALANCE, Ledger.checksum(child));
            } else {
                own.add(Ledger.REJECTED, 1 + descendants(child));
            }
        }
    }

    private static long descendants(long number) {
        long count = 0;
        long width = 2;
        for (long first = 2 * (number & NODE_MASK) + 1; first < treeSize; first = 2 * first + 1) {
            count += Math.min(width, treeSize - first);
            width *= 2;
        }
        return count;
    }
}
