/** A spell in which the service is slow, its load surges, or it stops. */
record Incident(String kind, double factor, long fromNs, long toNs) {
    static final Incident NONE = new Incident("slow", 1, 0, 0);
    /** Load asks for this path, followed by `toString()`, to tell Serve of an incident. */
    static final String PATH = "/incident/";

    /** `text` is slow:FACTOR, surge:FACTOR or pause. */
    static Incident of(String text, long fromNs, long toNs) {
        if (!text.matches("(slow|surge):[1-9]\\d*(\\.\\d+)?|pause")) {
            throw new IllegalArgumentException("'" + text + "' is not slow:3, surge:2 or pause");
        }
        String[] parts = text.split(":");
        return new Incident(parts[0], parts.length > 1 ? Double.parseDouble(parts[1]) : 1, fromNs, toNs);
    }

    static Incident parse(String text) {
        String[] parts = text.split("/");
        return of(parts[0], Long.parseLong(parts[1]), Long.parseLong(parts[2]));
    }

    @Override
    public String toString() {
        return (kind.equals("pause") ? kind : kind + ":" + factor) + "/" + fromNs + "/" + toNs;
    }

    /** Onto the clock of System.nanoTime, which all JVMs on a Linux machine share. */
    Incident startingFrom(long originNs) {
        return new Incident(kind, factor, originNs + fromNs, originNs + toNs);
    }

    double factorOf(String wanted, long atNs) {
        return kind.equals(wanted) && atNs >= fromNs && atNs < toNs ? factor : 1;
    }

    /** When a wait that begins at `nowNs`, and would take `ns`, is over. */
    long endOfWait(long nowNs, long ns) {
        long endNs = nowNs + (long) (ns * factorOf("slow", nowNs));
        boolean paused = kind.equals("pause") && nowNs < toNs && endNs >= fromNs;
        return paused ? endNs + toNs - Math.max(nowNs, fromNs) : endNs;
    }
}
