import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** An open loop of Poisson arrivals. Latency runs from when a request was due. */
final class Load {
    private static final String USAGE = "usage: load SERVICE PORT [--rate 200/s] [--duration 10s] "
            + "[--timeout 10s] [--retries 0] [--retry-wait 0ms] [--incident slow:3] "
            + "[--incident-at 2s] [--incident-for 2s] [--seed 1] [--log FILE]";
    private static final double MOST_REQUESTS = 1e6;
    private static final double LONGEST_NS = 3600e9;

    private static final class Request {
        final String path;
        final long dueNs;
        long latencyNs;
        volatile String outcome = Client.TIMED_OUT;

        Request(String path, long dueNs) {
            this.path = path;
            this.dueNs = dueNs;
        }

        boolean succeeded() {
            return outcome.equals("200");
        }
    }

    private final List<Request> requests = new ArrayList<>();
    private final Incident incident;
    private final int retries;
    private final ToDoubleFunction<Random> retryWait;
    private final CountDownLatch unfinished;
    private long startMs;
    private long startNs;
    private long mostLateNs;

    private Load(Endpoints endpoints, Map<String, String> flags) {
        long fromNs = (long) Times.time(flags.get("--incident-at"));
        long toNs = fromNs + (long) Times.time(flags.get("--incident-for"));
        String kind = flags.get("--incident");
        incident = kind.isEmpty() ? Incident.NONE : Incident.of(kind, fromNs, toNs);
        retries = Integer.parseInt(flags.get("--retries"));
        retryWait = Times.distribution(flags.get("--retry-wait"));

        double perSecond = Double.parseDouble(flags.get("--rate").replaceFirst("/s$", ""));
        double durationNs = Times.time(flags.get("--duration"));
        double mostPerSecond = perSecond * incident.factorOf("surge", fromNs);
        if (!(perSecond > 0 && mostPerSecond * durationNs / 1e9 <= MOST_REQUESTS)
                || durationNs > LONGEST_NS) {
            throw new IllegalArgumentException(
                    "a load needs a rate above 0, and is limited to a million requests and an hour");
        }
        Random random = new Random(Long.parseLong(flags.get("--seed")));
        for (double due = 0; due < durationNs; ) {
            requests.add(new Request(endpoints.drawPath(random), (long) due));
            due += Times.exponential(random) * 1e9 / perSecond / incident.factorOf("surge", (long) due);
        }
        unfinished = new CountDownLatch(requests.size());
    }

    private void attempt(Client client, Request request, int retriesLeft) {
        client.get(request.path).thenAccept(outcome -> {
            request.latencyNs = System.nanoTime() - startNs - request.dueNs;
            request.outcome = outcome;
            if (request.succeeded() || retriesLeft <= 0) {
                unfinished.countDown();
                return;
            }
            long waitNs = (long) retryWait.applyAsDouble(ThreadLocalRandom.current());
            CompletableFuture.delayedExecutor(waitNs, TimeUnit.NANOSECONDS, Runnable::run)
                    .execute(() -> attempt(client, request, retriesLeft - 1));
        });
    }

    private void play(int port, long timeoutNs) throws IOException, InterruptedException {
        try (Client client = new Client(port, timeoutNs)) {
            startMs = System.currentTimeMillis();
            startNs = System.nanoTime();
            if (incident != Incident.NONE) {
                String outcome = client.get(Incident.PATH + incident.startingFrom(startNs)).join();
                if (!outcome.equals("200")) {
                    throw new IOException("the service did not take the incident: " + outcome);
                }
            }
            for (Request request : requests) {
                Times.sleepUntil(startNs + request.dueNs);
                mostLateNs = Math.max(mostLateNs, System.nanoTime() - startNs - request.dueNs);
                attempt(client, request, retries);
            }
            unfinished.await();
        }
    }

    private void writeJMeterLog(Path file) throws IOException {
        try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(file))) {
            out.println("timeStamp,elapsed,label,responseCode,success");
            for (Request request : requests) {
                // Both ends are cut to milliseconds, as JMeter's clock cuts them.
                long dueMs = request.dueNs / 1_000_000;
                long endMs = (request.dueNs + request.latencyNs) / 1_000_000;
                out.println(String.join(",", Long.toString(startMs + dueMs),
                        Long.toString(endMs - dueMs), request.path, request.outcome,
                        Boolean.toString(request.succeeded())));
            }
        }
    }

    private String summary() {
        long[] sorted = requests.stream().filter(Request::succeeded)
                .mapToLong(request -> request.latencyNs).sorted().toArray();
        long refused = requests.stream().filter(one -> one.outcome.equals(Client.REFUSED)).count();
        return String.format(Locale.ROOT, "{\"offered\":%d,\"completed\":%d,\"refused\":%d,"
                + "\"latency_ns\":{\"p50\":%s,\"p99\":%s},\"most_late_ns\":%d}", requests.size(),
                sorted.length, refused, percentile(sorted, 0.5), percentile(sorted, 0.99), mostLateNs);
    }

    private static Long percentile(long[] sorted, double share) {
        return sorted.length == 0 ? null : sorted[(int) Math.ceil(share * sorted.length) - 1];
    }

    private static void run(String[] arguments) throws IOException, InterruptedException {
        Map<String, String> flags = new HashMap<>(Map.of("--rate", "200/s", "--duration", "10s",
                "--timeout", "10s", "--retries", "0", "--retry-wait", "0ms", "--incident", "",
                "--incident-at", "2s", "--incident-for", "2s", "--seed", "1", "--log", ""));
        if (arguments.length < 2 || arguments.length % 2 != 0) {
            throw new IllegalArgumentException(USAGE);
        }
        for (int i = 2; i < arguments.length; i += 2) {
            if (flags.replace(arguments[i], arguments[i + 1]) == null) {
                throw new IllegalArgumentException(USAGE);
            }
        }
        Load load = new Load(new Endpoints(Path.of(arguments[0]), 1), flags);
        load.play(Integer.parseInt(arguments[1]), (long) Times.time(flags.get("--timeout")));
        if (!flags.get("--log").isEmpty()) {
            load.writeJMeterLog(Path.of(flags.get("--log")));
        }
        System.out.println(load.summary());
    }

    public static void main(String[] arguments) throws Exception {
        Program.main(arguments, Load::run);
    }
}
