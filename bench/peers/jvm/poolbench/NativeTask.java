package poolbench;

/** One of the driver's own tasks, which keeps its own books and takes its own timings. */
@SuppressWarnings("serial")
final class NativeTask extends Task {
    /** Whether the pool has a priority queue, which alone is worth a reading of the clock. */
    static boolean ordered;

    private final long function;
    private final long argument;
    private final int priority;
    private final long createdNs = ordered ? System.nanoTime() : 0;

    NativeTask(long function, long argument, int priority) {
        this.function = function;
        this.argument = argument;
        this.priority = priority;
    }

    @Override
    boolean perform() {
        return Bridge.runTask(function, argument) == 0;
    }

    @Override
    void drop() {
        Bridge.disposeTask(argument);
    }

    @Override
    int priority() {
        return priority;
    }

    @Override
    long sequence() {
        return createdNs;
    }
}
