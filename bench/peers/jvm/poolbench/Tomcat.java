package poolbench;

import java.util.concurrent.TimeUnit;
import org.apache.tomcat.util.threads.TaskQueue;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

/** Tomcat's executor, which starts its core threads at once and grows through its TaskQueue. */
final class Tomcat extends ThreadPoolExecutor implements Pool {
    Tomcat(int core, int max, long keepAliveNs, int capacity) {
        super(core, max, keepAliveNs, TimeUnit.NANOSECONDS, new TaskQueue(capacity),
                Executor.Worker::new, (task, pool) -> {
                    throw Executor.REFUSED;
                });
        ((TaskQueue) getQueue()).setParent(this);
    }

    @Override
    public long[] probe() {
        return new long[] {getPoolSize(), getQueue().size(), getActiveCount()};
    }

    @Override
    public String version() {
        return "Tomcat " + TaskQueue.class.getPackage().getImplementationVersion() + " on "
                + Pool.super.version();
    }
}
