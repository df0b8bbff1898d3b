#include "bench/peers/jvm/runtime.h"

#include "bench/support/error.h"
#include "bench/support/installed.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

typedef jint (*create_fn)(JavaVM **vm, void **env, void *arguments);

static JavaVM *vm;
static pthread_key_t attached_key;
static _Thread_local JNIEnv *own_env;
static _Atomic(char *) first_exception;

static void detach(void *unused) {
    (void)unused;
    own_env = NULL;
    (*vm)->DetachCurrentThread(vm);
}

/* A package manager's prefix, such as conda's, has only a link to the JDK's own bin/java. */
static char *path_in_jdk(const char *name) {
    const char *named = g_getenv("JAVA_HOME"), *home = named && *named ? named : PEER_JAVA_HOME;
    g_autofree char *link = g_build_filename(home, "bin/java", NULL);
    char java[PATH_MAX];
    g_autofree char *real = realpath(link, java) ? g_canonicalize_filename("../..", java) : NULL;
    return g_build_filename(real ? real : home, name, NULL);
}

unsigned jvm_release(void) {
    static const char key[] = "JAVA_VERSION=\"";
    g_autofree char *path = path_in_jdk("release");
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, key) : NULL;
    return found ? (unsigned)g_ascii_strtoull(found + strlen(key), NULL, 10) : 0;
}

bool jvm_start(GError **error) {
    g_autofree char *path = path_in_jdk("lib/server/libjvm.so");
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    create_fn create = library ? dlsym(library, "JNI_CreateJavaVM") : NULL;
    if (!create)
        return failure(error, "no JVM; install default-jre-headless or set JAVA_HOME: %s",
                       dlerror());

    g_autofree char *jar = installed_path("peers/jvm/poolbench.jar");
    g_autofree char *class_path = g_strconcat("-Djava.class.path=", jar, ":" PEER_CLASS_PATH, NULL);
    JavaVMOption options[] = {
        {.optionString = class_path},
        /* The collector for throughput, whose write barrier is the cheapest. The young generation
         * is small enough for the warm-up to have touched all of it. */
        {.optionString = "-XX:+UseParallelGC"},
        {.optionString = "-Xmn64m"},
        {.optionString = "-Xms256m"},
        /* Leave signals to the trial, and no files behind if it is killed or a plug-in crashes. */
        {.optionString = "-Xrs"},
        {.optionString = "-XX:-UsePerfData"},
        {.optionString = "-XX:+SuppressFatalErrorMessage"},
    };
    JavaVMInitArgs arguments = {
        .version = JNI_VERSION_10, .nOptions = G_N_ELEMENTS(options), .options = options};
    jint status = create(&vm, (void **)&own_env, &arguments);
    if (status != JNI_OK)
        return failure(error, "the JVM at %s did not start (JNI error %d)", path, (int)status);
    pthread_key_create(&attached_key, detach);
    return true;
}

JNIEnv *jvm_env(void) {
    if (!own_env && (*vm)->GetEnv(vm, (void **)&own_env, JNI_VERSION_10) != JNI_OK) {
        if ((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&own_env, NULL) != JNI_OK)
            g_error("the JVM has no room for another thread");
        pthread_setspecific(attached_key, vm);
    }
    return own_env;
}

char *jvm_copy_text(JNIEnv *env, jstring text) {
    const char *chars = text ? (*env)->GetStringUTFChars(env, text, NULL) : NULL;
    if (!chars) {
        (*env)->ExceptionClear(env);
        return g_strdup("the JVM is out of memory");
    }
    char *copy = g_utf8_make_valid(chars, -1);
    (*env)->ReleaseStringUTFChars(env, text, chars);
    return copy;
}

bool jvm_threw(JNIEnv *env) {
    if (!(*env)->ExceptionCheck(env))
        return false;
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    if (!atomic_load(&first_exception)) {
        jmethodID describe = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, thrown),
                                                 "toString", "()Ljava/lang/String;");
        char *text = jvm_copy_text(env, (*env)->CallObjectMethod(env, thrown, describe));
        if (!atomic_compare_exchange_strong(&first_exception, &(char *){NULL}, text))
            g_free(text);
    }
    (*env)->DeleteLocalRef(env, thrown);
    return true;
}

const char *jvm_first_exception(void) {
    return atomic_load(&first_exception);
}
