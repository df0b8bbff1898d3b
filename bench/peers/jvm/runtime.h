/* A JVM inside the trial's own process. There its tasks run the same bodies as every other pool's,
 * and its CPU time, memory, threads and binding are measured and limited in the same way. */
#ifndef BENCH_PEERS_JVM_RUNTIME_H
#define BENCH_PEERS_JVM_RUNTIME_H

#include <glib.h>
#include <jni.h>
#include <stdbool.h>

/* Once in a process. Loads the JVM of $JAVA_HOME, or else the one that poolbench was built with. */
bool jvm_start(GError **error);

/* The major version of that JVM, without starting it; 0 if there is none. */
unsigned jvm_release(void);

/* The calling thread's, which is attached to the JVM until it ends. */
JNIEnv *jvm_env(void);

/* Whether the last call threw. Clears the exception, and keeps the text of the first. */
bool jvm_threw(JNIEnv *env);

/* That text, or NULL. */
const char *jvm_first_exception(void);

/* The caller frees it. */
char *jvm_copy_text(JNIEnv *env, jstring text);

#endif
