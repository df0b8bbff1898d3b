import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.LifecycleException;

/** Serves a service's endpoints on Tomcat, and prints the port. */
@SuppressWarnings("serial")
final class Serve extends HttpServlet {
    private static volatile Embedded running;

    private final Endpoints endpoints;

    private Serve(Endpoints endpoints) {
        this.endpoints = endpoints;
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        String path = request.getRequestURI();
        if (path.startsWith(Incident.PATH)) {
            endpoints.incident = Incident.parse(path.substring(Incident.PATH.length()));
        } else if (!endpoints.perform(path)) {
            response.setStatus(HttpServletResponse.SC_NOT_FOUND);
        }
    }

    /** Also writes out the rest of the access log. */
    private static void stop() {
        if (running != null) {
            running.close();
            running = null;
        }
    }

    private static void restart(String[] arguments) throws IOException, LifecycleException {
        if (arguments.length < 2 || arguments.length > 3) {
            throw new IllegalArgumentException("usage: serve SERVICE SERVER_XML [SLOWDOWN]");
        }
        Endpoints endpoints = new Endpoints(Path.of(arguments[0]),
                arguments.length == 3 ? Double.parseDouble(arguments[2]) : 1);
        stop();
        Path serverXml = Path.of(arguments[1]).toRealPath();
        System.setProperty("catalina.home", serverXml.getParent().toString());
        System.setProperty("catalina.base", serverXml.getParent().toString());
        running = new Embedded(serverXml, new Serve(endpoints));
        System.out.println(running.connector().getLocalPort());
    }

    public static void main(String[] arguments) throws Exception {
        // Tomcat warns of each refusal, with a stack trace.
        Logger.getLogger("").setLevel(Level.SEVERE);
        Runtime.getRuntime().addShutdownHook(new Thread(Serve::stop));
        Program.main(arguments, Serve::restart);
        Thread.currentThread().join();
    }
}
