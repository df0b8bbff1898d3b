import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times and their distributions, spelled as poolbench spells them. All are in nanoseconds. */
final class Times {
    private static final Pattern TIME = Pattern.compile("(\\d+(?:\\.\\d+)?)(us|ms|s)");
    private static final Map<String, Double> UNITS = Map.of("us", 1e3, "ms", 1e6, "s", 1e9);

    private Times() {}

    static double time(String text) {
        Matcher parts = TIME.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a time such as 5ms");
        }
        return Double.parseDouble(parts.group(1)) * UNITS.get(parts.group(2));
    }

    static double share(String text) {
        if (!text.matches("\\d+(\\.\\d+)?%")) {
            throw new IllegalArgumentException("'" + text + "' is not a share such as 10%");
        }
        return Double.parseDouble(text.replace("%", "")) / 100;
    }

    static ToDoubleFunction<Random> distribution(String text) {
        String[] parts = text.split(":");
        double first = time(parts[Math.min(1, parts.length - 1)]);
        if (parts.length == 1) {
            return random -> first;
        }
        switch (parts[0] + "/" + (parts.length - 1)) {
            case "exp/1":
                return random -> first * exponential(random);
            case "lognormal/2":
                double sigma = Double.parseDouble(parts[2]);
                return random -> first * Math.exp(sigma * (random.nextGaussian() - sigma / 2));
            case "bimodal/3":
                double slow = time(parts[2]);
                double slowShare = share(parts[3]);
                return random -> random.nextDouble() < slowShare ? slow : first;
            default:
                throw new IllegalArgumentException("'" + text + "' is not TIME, exp:MEAN, "
                        + "lognormal:MEAN:SIGMA or bimodal:USUAL:SLOW:SLOW%");
        }
    }

    /** With a mean of 1. */
    static double exponential(Random random) {
        return -Math.log(1 - random.nextDouble());
    }

    /** Thread.sleep would round to milliseconds. */
    static void sleepUntil(long nanoTime) {
        for (long left; (left = nanoTime - System.nanoTime()) > 0;) {
            LockSupport.parkNanos(left);
        }
    }
}
