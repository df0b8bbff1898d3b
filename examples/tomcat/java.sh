# shellcheck shell=bash
# Runs this folder's Java programs on Debian's Tomcat.

tomcat_example=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
tomcat_jars=$(printf '%s:' /usr/share/tomcat10/{lib/*,bin/tomcat-juli}.jar)
# shellcheck source=packaging/debian-packages.sh
. "$tomcat_example/../../packaging/debian-packages.sh"

# usage: exec_java CLASS [ARGUMENT...]
exec_java() {
    local classes=$tomcat_example/../../build/tomcat-example
    install_missing "${tomcat_packages[@]}"
    mkdir -p "$classes"
    # The service and its load may start together.
    (
        flock 9
        if [ ! -e "$classes/built" ] || [ -n "$(find "$tomcat_example/src" -newer "$classes/built")" ]; then
            javac -cp "$tomcat_jars" -d "$classes" "$tomcat_example"/src/*.java
            touch "$classes/built"
        fi
    ) 9>"$classes.lock"
    # The quick compiler alone is done within a second, and leaves a small machine to the service.
    exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmn32m -cp "$tomcat_jars$classes" "$@"
}
