/* The units of time, for all that reads or writes one. Each list runs from large to small, as
 * X(nanoseconds, symbol, symbol for people, spellings in lower case between bars). */
#ifndef COMMON_TIME_UNITS_H
#define COMMON_TIME_UNITS_H

/* Only settings take these. One with no symbol is read but never written. */
#define LONG_TIME_UNITS(X)                                                                         \
    X(86400e9, NULL, NULL, "|d|day|days|")                                                         \
    X(3600e9, "h", "h", "|h|hr|hrs|hour|hours|")                                                   \
    X(60e9, NULL, NULL, "|m|min|mins|minute|minutes|")

#define TIME_UNITS(X)                                                                              \
    X(1e9, "s", "s", "|s|sec|secs|second|seconds|")                                                \
    X(1e6, "ms", "ms", "|ms|msec|millis|millisecond|milliseconds|")                                \
    X(1e3, "us", "\u00b5s", "|us|\u00b5s|\u03bcs|usec|micros|microsecond|microseconds|")           \
    X(1, "ns", "ns", "|ns|nsec|nanos|nanosecond|nanoseconds|")

#endif
