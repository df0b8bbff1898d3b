import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/** The main method of both programs. */
interface Program {
    void run(String[] arguments) throws Exception;

    /**
     * Runs with these arguments. If they are just "-", it runs with each line of standard input in
     * turn, its arguments separated by tabs, so that a script can keep one JVM warm.
     */
    static void main(String[] arguments, Program program) throws Exception {
        try {
            if (arguments.length != 1 || !arguments[0].equals("-")) {
                program.run(arguments);
                return;
            }
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
            for (String line; (line = input.readLine()) != null;) {
                program.run(line.split("\t"));
            }
            System.exit(0);
        } catch (IllegalArgumentException problem) {
            System.err.println(problem.getMessage());
            System.exit(2);
        } catch (IOException problem) {
            System.err.println(problem);
            System.exit(2);
        }
    }
}
