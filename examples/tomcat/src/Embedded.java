import jakarta.servlet.Servlet;
import java.nio.file.Path;
import org.apache.catalina.Container;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Service;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Catalina;
import org.apache.catalina.startup.Tomcat;

/** Tomcat inside this JVM, as a server.xml describes it, with one servlet for every path. */
final class Embedded implements AutoCloseable {
    /** Tomcat keeps the first path that it is given in a JVM, and would read that one again. */
    private static Path onlyPath;

    private final Catalina tomcat = new Catalina();

    Embedded(Path serverXml, Servlet servlet) throws LifecycleException {
        if (onlyPath != null && !onlyPath.equals(serverXml)) {
            throw new IllegalArgumentException("this JVM can only start from " + onlyPath);
        }
        onlyPath = serverXml;
        tomcat.setUseShutdownHook(false);
        tomcat.setUseNaming(false);
        tomcat.setConfigFile(serverXml.toAbsolutePath().toString());
        tomcat.load();
        if (tomcat.getServer() == null) {
            throw new IllegalArgumentException("Tomcat cannot load " + serverXml);
        }
        StandardContext application = new StandardContext();
        application.setPath("");
        application.addLifecycleListener(new Tomcat.FixContextListener());
        Tomcat.addServlet(application, "only", servlet).addMapping("/");
        Container host = service().getContainer().findChildren()[0];
        host.addChild(application);
        tomcat.getServer().start();
    }

    private Service service() {
        return tomcat.getServer().findServices()[0];
    }

    Connector connector() {
        return service().findConnectors()[0];
    }

    @Override
    public void close() {
        tomcat.stop();
    }
}
