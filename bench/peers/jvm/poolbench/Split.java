package poolbench;

import java.util.concurrent.RecursiveAction;

/** A range of the fork-join shape. Its result is a field, since RecursiveTask would box it. */
@SuppressWarnings("serial")
final class Split extends RecursiveAction {
    private final long first;
    private final int count;
    private int leaves;

    private Split(long first, int count) {
        this.first = first;
        this.count = count;
    }

    @Override
    protected void compute() {
        leaves = countLeaves(first, count);
    }

    static int countLeaves(long first, int count) {
        if (count == 1) {
            Ledger own = Ledger.own();
            if (Dispatch.works) {
                own.add(Ledger.STARTED, 1);
                Bridge.work(first);
            }
            own.add(Ledger.COMPLETED, 1);
            return 1;
        }
        int half = count / 2;
        Split upper = new Split(first + half, count - half);
        upper.fork();
        int lower = countLeaves(first, half);
        upper.join();
        return lower + upper.leaves;
    }
}
