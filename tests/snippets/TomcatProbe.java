import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardThreadExecutor;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;

/** Starts Tomcat from a server.xml, sends it requests on loopback, and prints as in `cases`. */
final class TomcatProbe extends HttpServlet {
    private final char[] fates;
    private final Semaphore started = new Semaphore(0);
    private final CompletableFuture<Void> gate = new CompletableFuture<>();
    private int refused;

    private TomcatProbe(int requests) {
        fates = new char[requests];
        Arrays.fill(fates, 'd');
    }

    static void probeXml(String name, int requests) throws Exception {
        new TomcatProbe(requests).probe(name, Files.readString(Path.of(name)));
    }

    /** Boot passes each property to the same setter as this attribute, if it is positive. */
    static void probeProperties(String name, int requests) throws Exception {
        Properties given = SpringProbe.load(name);
        String[][] attributes = {{"threads.min-spare", "minSpareThreads"},
                {"threads.max", "maxThreads"}, {"threads.max-queue-capacity", "maxQueueSize"},
                {"max-connections", "maxConnections"}};
        String connector = "<Connector port=\"8080\"";
        for (String[] attribute : attributes) {
            int value = Integer.parseInt(given.getProperty("server.tomcat." + attribute[0], "0"));
            connector += value > 0 ? " " + attribute[1] + "=\"" + value + "\"" : "";
        }
        new TomcatProbe(requests).probe(name, connector + "/>");
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        fates[Integer.parseInt(request.getQueryString())] = gate.isDone() ? 'q' : 'r';
        started.release();
        gate.join();
    }

    private void probe(String name, String lines) throws Exception {
        Path file = Files.writeString(Path.of("server.xml"), "<Server port=\"-1\"><Service name=\"s\">"
                + lines.replace("port=\"8080\"", "address=\"127.0.0.1\" port=\"0\"")
                + "<Engine name=\"e\" defaultHost=\"h\"><Host name=\"h\"/></Engine>"
                + "</Service></Server>");
        Embedded tomcat = new Embedded(file, this);
        Connector connector = tomcat.connector();
        ThreadPoolExecutor pool = poolOf(connector);
        try (Selector clients = Selector.open()) {
            for (int number = 0; number < fates.length; number++) {
                send(clients, connector.getLocalPort(), number);
                while (!hasSettled(clients, pool, number + 1)) {
                    Thread.yield();
                }
            }
            gate.complete(null);
            started.acquire(fates.length - refused);
            for (SelectionKey client : clients.keys()) {
                client.channel().close();
            }
        }
        System.out.println(name + " " + new String(fates) + " "
                + JdkProbe.expiry(pool.getCorePoolSize(), pool.getMaximumPoolSize(),
                        pool.allowsCoreThreadTimeOut(), pool.getKeepAliveTime(TimeUnit.NANOSECONDS)));
        tomcat.close();
    }

    /** The pool that really serves the connector, whatever else server.xml declares. */
    private static ThreadPoolExecutor poolOf(Connector connector) throws Exception {
        Object executor = connector.getProtocolHandler().getExecutor();
        if (executor instanceof StandardThreadExecutor) {
            var inner = StandardThreadExecutor.class.getDeclaredField("executor");
            inner.setAccessible(true);
            executor = inner.get(executor);
        }
        return (ThreadPoolExecutor) executor;
    }

    private static void send(Selector clients, int port, int number) throws IOException {
        SocketChannel client = SocketChannel.open(new InetSocketAddress("127.0.0.1", port));
        client.write(StandardCharsets.US_ASCII.encode("GET /?" + number + " HTTP/1.0\r\n\r\n"));
        client.configureBlocking(false).register(clients, SelectionKey.OP_READ, number);
    }

    /**
     * Whether every request is running, refused, or queued behind busy threads. Tomcat signals
     * nothing when it queues one, so this is polled. It refuses by closing the connection.
     */
    private boolean hasSettled(Selector clients, ThreadPoolExecutor pool, int sent)
            throws IOException {
        clients.selectNow(closed -> {
            closed.interestOps(0);
            fates[(Integer) closed.attachment()] = 'x';
            refused++;
        });
        int running = started.availablePermits();
        int queued = pool.getQueue().size();
        return running + queued + refused == sent && (queued == 0 || running == pool.getPoolSize());
    }
}
