import java.io.IOException;
import java.io.Reader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongConsumer;
import java.util.function.ToDoubleFunction;

/** A file of services/: how often each endpoint is asked for, and what it does. */
final class Endpoints {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private final Map<String, LongConsumer> ways = new HashMap<>();
    private final Map<String, List<Runnable>> steps = new HashMap<>();
    private final TreeMap<Double, String> byShareBefore = new TreeMap<>();
    private final double slowdown;
    private double shares;
    volatile Incident incident = Incident.NONE;

    /** `slowdown` multiplies every time but that on the CPU. */
    Endpoints(Path file, double slowdown) throws IOException {
        this.slowdown = slowdown;
        Properties lines = new Properties();
        try (Reader reader = Files.newBufferedReader(file)) {
            lines.load(reader);
        }
        ways.put("cpu", Endpoints::compute);
        ways.put("block", this::block);
        String[] names = lines.stringPropertyNames().stream().sorted().toArray(String[]::new);
        for (String name : names) {
            if (!name.startsWith("/")) {
                addResource(name, Integer.parseInt(lines.getProperty(name).strip()));
            }
        }
        for (String name : names) {
            if (name.startsWith("/")) {
                addEndpoint(name, lines.getProperty(name).strip().split("\\s*,\\s*"));
            }
        }
        if (Math.abs(shares - 1) > 1e-6) {
            throw new IllegalArgumentException(file + ": the shares do not add up to 100%");
        }
    }

    private void addResource(String name, int connections) {
        if (connections < 1) {
            throw new IllegalArgumentException(name + " needs at least 1 connection");
        }
        Semaphore free = new Semaphore(connections, true);
        ways.put(name, ns -> {
            free.acquireUninterruptibly();
            block(ns);
            free.release();
        });
    }

    private void addEndpoint(String path, String[] shareAndSteps) {
        byShareBefore.put(shares, path);
        shares += Times.share(shareAndSteps[0]);
        steps.put(path, new ArrayList<>());
        for (int i = 1; i < shareAndSteps.length; i++) {
            String[] words = shareAndSteps[i].split("\\s+");
            LongConsumer way = ways.get(words[0]);
            if (way == null || words.length != 2) {
                throw new IllegalArgumentException(
                        "'" + shareAndSteps[i] + "' is not one of " + ways.keySet() + " and a time");
            }
            ToDoubleFunction<Random> time = Times.distribution(words[1]);
            steps.get(path).add(
                    () -> way.accept((long) time.applyAsDouble(ThreadLocalRandom.current())));
        }
    }

    /** On the thread's own clock, so that it takes longer when CPUs are shared. */
    private static void compute(long ns) {
        long end = THREADS.getCurrentThreadCpuTime() + ns;
        while (THREADS.getCurrentThreadCpuTime() < end) {
            Thread.onSpinWait();
        }
    }

    private void block(long ns) {
        Times.sleepUntil(incident.endOfWait(System.nanoTime(), (long) (ns * slowdown)));
    }

    String drawPath(Random random) {
        return byShareBefore.floorEntry(random.nextDouble()).getValue();
    }

    /** False if there is no such endpoint. */
    boolean perform(String path) {
        steps.getOrDefault(path, List.of()).forEach(Runnable::run);
        return steps.containsKey(path);
    }
}
