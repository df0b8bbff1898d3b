import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.CompletionHandler;
import java.nio.channels.InterruptedByTimeoutException;
import java.nio.charset.StandardCharsets;
import java.util.Deque;
import java.util.Set;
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

    /** Passes the status code, or what went wrong, to `done`. */
    void get(String path, Consumer<String> done) throws IOException {
        Connection reused = idle.pollFirst();
        for (; reused != null && reused.isStale(); reused = idle.pollFirst()) {
            reused.close();
        }
        if (reused == null && open.size() >= MOST_CONNECTIONS) {
            done.accept("Too many connections");
        } else {
            (reused == null ? new Connection() : reused).get(path, done);
        }
    }

    @Override
    public void close() {
        open.forEach(Connection::close);
    }

    private final class Connection {
        private final AsynchronousSocketChannel channel = AsynchronousSocketChannel.open();
        private final ByteBuffer answer = ByteBuffer.allocate(1024);
        private Consumer<String> done;
        private long idleSinceNs;

        Connection() throws IOException {
            open.add(this);
        }

        boolean isStale() {
            return System.nanoTime() - idleSinceNs > MOST_IDLE_NS;
        }

        void get(String path, Consumer<String> whenDone) throws IOException {
            done = whenDone;
            answer.clear();
            ByteBuffer request = StandardCharsets.US_ASCII.encode(
                    "GET " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n");
            if (channel.getRemoteAddress() == null) {
                channel.connect(server, null, then(connected -> write(request)));
            } else {
                write(request);
            }
        }

        private void write(ByteBuffer request) {
            if (request.hasRemaining()) {
                channel.write(request, null, then(count -> write(request)));
            } else {
                read();
            }
        }

        private void read() {
            channel.read(answer, timeoutNs, TimeUnit.NANOSECONDS, null, then(this::onRead));
        }

        private void onRead(int count) {
            String head = new String(answer.array(), 0, answer.position(), StandardCharsets.US_ASCII);
            if (count <= 0) {
                finish(REFUSED, false);
            } else if (head.contains("\r\n\r\n")) {
                finish(head.split(" ", 3)[1], !head.contains("Connection: close"));
            } else {
                read();
            }
        }

        private void finish(String outcome, boolean reusable) {
            done.accept(outcome);
            if (reusable) {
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
                    boolean late = problem instanceof InterruptedByTimeoutException;
                    finish(late ? TIMED_OUT : REFUSED, false);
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
