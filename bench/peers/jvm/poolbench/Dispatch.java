package poolbench;

/** A task of a flood, tree or burst. It does what its twin in workloads/driver/shapes does. */
@SuppressWarnings("serial")
final class Dispatch extends Task {
    private static final long NODE_MASK = (1 << 16) - 1;

    /** Set before any producer starts. */
    static int treeSize;
    static boolean joins;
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
        if (joins) {
            long leaves = Split.countLeaves(number, treeSize);
            own.add(Ledger.BALANCE, leaves - treeSize - Ledger.checksum(number));
            return true;
        }
        if (works) {
            own.add(Ledger.STARTED, 1);
            Bridge.work(number);
        }
        if (2 * (number & NODE_MASK) + 1 < treeSize) {
            branch(own);
        } else {
            settle(own, Ledger.COMPLETED, 1);
        }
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
        long left = number + node + 1;
        long balance = offerChild(own, left);
        if (2 * node + 2 < treeSize) {
            balance += offerChild(own, left + 1);
        }
        own.add(Ledger.BALANCE, balance - Ledger.checksum(number));
        own.add(Ledger.COMPLETED, 1);
    }

    private static long offerChild(Ledger own, long child) {
        if (Bridge.pool.offer(new Dispatch(child, null))) {
            return Ledger.checksum(child);
        }
        own.add(Ledger.REJECTED, 1 + descendants(child));
        return 0;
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
