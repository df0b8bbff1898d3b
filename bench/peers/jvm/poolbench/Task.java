package poolbench;

import java.util.concurrent.ForkJoinTask;

/** Both a Runnable and a ForkJoinTask, so that neither pool has to allocate a wrapper. */
@SuppressWarnings("serial")
abstract class Task extends ForkJoinTask<Void> implements Runnable {
    /** Ends its worker, as any exception does in a ThreadPoolExecutor. */
    static final class Failed extends RuntimeException {
        Failed() {
            super(null, null, false, false);
        }
    }

    /** False if the task failed. */
    abstract boolean perform();

    /** Called in place of perform. */
    abstract void drop();

    int priority() {
        return 0;
    }

    /** Orders tasks of equal priority. */
    abstract long sequence();

    @Override
    public final void run() {
        if (!perform()) {
            throw new Failed();
        }
    }

    /** Nobody joins a task, so it is spared the atomic update that would mark it done. */
    @Override
    protected final boolean exec() {
        perform();
        return false;
    }

    @Override
    public final Void getRawResult() {
        return null;
    }

    @Override
    protected final void setRawResult(Void nothing) {}
}
