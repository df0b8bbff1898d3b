#ifndef TPE_QUOTA_H
#define TPE_QUOTA_H

/* How many CPUs' worth of time the process's control groups allow it, or INFINITY. `root` comes
 * before each path in /proc and /sys, and is "" but in tests. */
double tpe_cpu_quota(const char *root);

#endif
