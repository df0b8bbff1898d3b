package poolbench;

import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** A pool under test. */
interface Pool {
    void execute(Runnable task);

    void shutdown();

    boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException;

    /** False if the task was refused. */
    default boolean offer(Task task) {
        try {
            execute(task);
            return true;
        } catch (RejectedExecutionException refused) {
            return false;
        }
    }

    /** Threads, queued tasks and busy threads. */
    long[] probe();

    int getLargestPoolSize();

    default String version() {
        return System.getProperty("java.vm.name") + " " + Runtime.version();
    }
}
