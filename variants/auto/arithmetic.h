/* The little that the controller would take from libm, which libtpe does not link. */
#ifndef TPE_ARITHMETIC_H
#define TPE_ARITHMETIC_H

static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

static inline double within(double value, double least, double most) {
    return lesser(greater(value, least), most);
}

/* Newton's method, from above, to a thousandth. */
static inline double square_root(double value) {
    double root = value > 0 ? greater(value, 1) : 0;
    while (root > 0 && root * root > 1.002 * value)
        root = (root + value / root) / 2;
    return root;
}

/* Natural, of a positive value, to a ten-thousandth. */
static inline double logarithm(double value) {
    int doublings = 0;
    for (; value > 1.4; doublings++)
        value /= 2;
    for (; value > 0 && value < 0.7; doublings--)
        value *= 2;
    double ratio = (value - 1) / (value + 1);
    return 0.693147 * doublings + 2 * ratio * (1 + ratio * ratio / 3);
}

#endif
