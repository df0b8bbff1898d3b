package poolbench;

/** One of the driver's own tasks, which keeps its own books and takes its own timings. */
@SuppressWarnings("serial")
final class NativeTask extends Task {
    final long function;
    final long argument;
    private final int priority;
    private final Bridge.Opened owner;
    private final long createdNs;

    NativeTask(long function, long argument, int priority, Bridge.Opened owner) {
        this.function = function;
        this.argument = argument;
        this.priority = priority;
        this.owner = owner;
        createdNs = owner.ordered || owner.expireNs > 0 ? System.nanoTime() : 0;
    }

    /** No Java pool expires tasks, so a task looks at its own age, as a service's would. */
    @Override
    boolean perform() {
        if (owner.expireNs > 0 && System.nanoTime() - createdNs >= owner.expireNs) {
            drop();
            return true;
        }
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
