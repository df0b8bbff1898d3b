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
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** An open loop of Poisson arrivals. Latency runs from when a request was due. */
final class Load {
    private static final String USAGE = "usage: load SERVICE PORT [--rate 200/s] [--duration 10s] "
            + "[--timeout 10s] [--seed 1] [--log FILE]";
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
    private long startMs;
    private long mostLateNs;

    private Load(Endpoints endpoints, double perSecond, double durationNs, Random random) {
        if (!(perSecond > 0 && perSecond * durationNs / 1e9 <= MOST_REQUESTS)
                || durationNs > LONGEST_NS) {
            throw new IllegalArgumentException(
                    "a load needs a rate above 0, and is limited to a million requests and an hour");
        }
        for (double due = 0; due < durationNs; due += Times.exponential(random) * 1e9 / perSecond) {
            requests.add(new Request(endpoints.drawPath(random), (long) due));
        }
    }

    private void play(int port, long timeoutNs) throws IOException, InterruptedException {
        CountDownLatch unanswered = new CountDownLatch(requests.size());
        try (Client client = new Client(port, timeoutNs)) {
            startMs = System.currentTimeMillis();
            long startNs = System.nanoTime();
            for (Request request : requests) {
                long dueNs = startNs + request.dueNs;
                Times.sleepUntil(dueNs);
                mostLateNs = Math.max(mostLateNs, System.nanoTime() - dueNs);
                client.get(request.path, outcome -> {
                    request.latencyNs = System.nanoTime() - dueNs;
                    request.outcome = outcome;
                    unanswered.countDown();
                });
            }
            // Closing the client ends any request that is still connecting.
            unanswered.await(2 * timeoutNs, TimeUnit.NANOSECONDS);
        }
        unanswered.await();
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
                "--timeout", "10s", "--seed", "1", "--log", ""));
        if (arguments.length < 2 || arguments.length % 2 != 0) {
            throw new IllegalArgumentException(USAGE);
        }
        for (int i = 2; i < arguments.length; i += 2) {
            if (flags.replace(arguments[i], arguments[i + 1]) == null) {
                throw new IllegalArgumentException(USAGE);
            }
        }
        Load load = new Load(new Endpoints(Path.of(arguments[0]), 1),
                Double.parseDouble(flags.get("--rate").replaceFirst("/s$", "")),
                Times.time(flags.get("--duration")), new Random(Long.parseLong(flags.get("--seed"))));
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
