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

#endif
