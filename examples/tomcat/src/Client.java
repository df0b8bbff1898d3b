import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.CompletionHandler;
import java.nio.charset.StandardCharsets;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Asks Serve, on loopback, for answers that have no body. It never blocks its caller, and never
 * tries again: Java's own clients would hide a refusal by repeating the request.
 */
final class Client implements AutoCloseable {
    static final String REFUSED = "Connection closed";
    static final String TIMED_OUT = "Timed out";

    /** Tomcat's own limit, past which it accepts no more. */
    private static final int MOST_CONNECTIONS = 8192;
    /** Tomcat closes a connection that is idle for much longer, which would look like a refusal. */
    private static final long MOST_IDLE_NS = 5_000_000_000L;

    private final InetSocketAddress server;
    private final long timeoutNs;
    private final Set<Connection> open = ConcurrentHashMap.newKeySet();
    private final Deque<Connection> idle = new ConcurrentLinkedDeque<>();

    Client(int port, long timeoutNs) {
        this.server = new InetSocketAddress("127.0.0.1", port);
        this.timeoutNs = timeoutNs;
    }

    /** Gives the status code, or what went wrong. */
    CompletableFuture<String> get(String path) {
        Connection reused = idle.pollFirst();
        for (; reused != null && reused.isStale(); reused = idle.pollFirst()) {
            reused.close();
        }
        if (reused == null && open.size() >= MOST_CONNECTIONS) {
            return CompletableFuture.completedFuture("Too many connections");
        }
        try {
            return (reused == null ? new Connection() : reused).get(path);
        } catch (IOException problem) {
            return CompletableFuture.completedFuture(problem.getClass().getSimpleName());
        }
    }

    @Override
    public void close() {
        open.forEach(Connection::close);
    }

    private final class Connection {
        private final AsynchronousSocketChannel channel = AsynchronousSocketChannel.open();
        private final ByteBuffer answer = ByteBuffer.allocate(1024);
        private CompletableFuture<String> outcome;
        private volatile boolean reusable;
        private long idleSinceNs;

        Connection() throws IOException {
            open.add(this);
        }

        boolean isStale() {
            return System.nanoTime() - idleSinceNs > MOST_IDLE_NS;
        }

        CompletableFuture<String> get(String path) throws IOException {
            outcome = new CompletableFuture<>();
            reusable = false;
            answer.clear();
            CompletableFuture<String> released = outcome
                    .completeOnTimeout(TIMED_OUT, timeoutNs, TimeUnit.NANOSECONDS)
                    .whenComplete((status, problem) -> release(status));
            ByteBuffer request = StandardCharsets.US_ASCII.encode(
                    "GET " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n");
            if (channel.getRemoteAddress() == null) {
                channel.connect(server, null, then(connected -> write(request)));
            } else {
                write(request);
            }
            return released;
        }

        private void write(ByteBuffer request) {
            if (request.hasRemaining()) {
                channel.write(request, null, then(count -> write(request)));
            } else {
                read();
            }
        }

        private void read() {
            channel.read(answer, null, then(this::onRead));
        }

        private void onRead(int count) {
            String head = new String(answer.array(), 0, answer.position(), StandardCharsets.US_ASCII);
            if (count <= 0) {
                outcome.complete(REFUSED);
            } else if (head.contains("\r\n\r\n")) {
                reusable = !head.contains("Connection: close");
                outcome.complete(head.split(" ", 3)[1]);
            } else {
                read();
            }
        }

        private void release(String status) {
            if (reusable && !status.equals(TIMED_OUT)) {
                idleSinceNs = System.nanoTime();
                idle.addFirst(this);
            } else {
                close();
            }
        }

        private <T> CompletionHandler<T, Void> then(Consumer<T> next) {
            return new CompletionHandler<>() {
                @Override
                public void completed(T result, Void nothing) {
                    next.accept(result);
                }

                @Override
                public void failed(Throwable problem, Void nothing) {
                    outcome.complete(REFUSED);
                }
            };
        }

        void close() {
            open.remove(this);
            try {
                channel.close();
            } catch (IOException problem) {
                throw new UncheckedIOException(problem);
            }
        }
    }
}
