import java.io.FileReader;
import java.io.IOException;
import java.io.Reader;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Sends tasks through an @Async method. Debian has no Spring Boot, so properties are bound here, with
 * Boot's defaults and its rounding.
 */
final class SpringProbe {
    static class Service implements Executor {
        @Async
        @Override
        public void execute(Runnable task) {
            task.run();
        }
    }

    /** What @EnableAsync sets up, without the subclassing that Debian's build cannot do. */
    static class Application {
        @Bean
        static AsyncAnnotationBeanPostProcessor async() {
            return new AsyncAnnotationBeanPostProcessor();
        }

        @Bean
        Executor service() {
            return new Service();
        }

        /** As with @EnableScheduling: it must not be taken for the pool. */
        @Bean
        ThreadPoolTaskScheduler taskScheduler() {
            return new ThreadPoolTaskScheduler();
        }
    }

    static Properties load(String path) throws IOException {
        Properties properties = new Properties();
        try (Reader file = new FileReader(path)) {
            properties.load(file);
        }
        return properties;
    }

    static void probeBeans(String name, Class<?> beans, int tasks) throws Exception {
        try (var context = new AnnotationConfigApplicationContext(Application.class, beans)) {
            Executor front = context.getBean("service", Executor.class);
            JdkProbe.probe(name, front, context.getBean(ThreadPoolExecutor.class), tasks);
        }
    }

    static void probeProperties(String name, int tasks) throws Exception {
        Properties given = load(name);
        String key = "spring.task.execution.pool.";
        String unbounded = String.valueOf(Integer.MAX_VALUE);
        ThreadPoolTaskExecutor pool = new ThreadPoolTaskExecutor();
        pool.setCorePoolSize(Integer.parseInt(given.getProperty(key + "core-size", "8")));
        pool.setMaxPoolSize(Integer.parseInt(given.getProperty(key + "max-size", unbounded)));
        pool.setQueueCapacity(
                Integer.parseInt(given.getProperty(key + "queue-capacity", unbounded)));
        pool.setAllowCoreThreadTimeOut(
                Boolean.parseBoolean(given.getProperty(key + "allow-core-thread-timeout", "true")));
        pool.setKeepAliveSeconds((int) Duration
                .parse("PT" + given.getProperty(key + "keep-alive", "60s")).getSeconds());
        pool.initialize();
        JdkProbe.probe(name, pool, pool.getThreadPoolExecutor(), tasks);
    }
}
