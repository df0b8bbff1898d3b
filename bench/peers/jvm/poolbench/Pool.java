package poolbench;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;

/** A pool under test. */
interface Pool extends ExecutorService {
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
