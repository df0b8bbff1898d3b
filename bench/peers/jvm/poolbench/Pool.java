package poolbench;

import java.util.concurrent.ExecutorService;

/** A pool under test. */
interface Pool extends ExecutorService {
    /** False if the task was refused. */
    boolean offer(Task task);

    /** Threads, queued tasks and busy threads. */
    long[] probe();

    int getLargestPoolSize();
}
