# shellcheck shell=bash disable=SC2034
# The Debian packages that each job needs, and how to get those that are missing.

build_packages=(gcc g++ libc6-dev meson ninja-build pkgconf libglib2.0-dev libhwloc-dev libgsl-dev
    libyaml-dev libjansson-dev libcsv-dev libsimdjson-dev zlib1g-dev
    libjemalloc2 libbenchmark-dev gnuplot-nox)
test_packages=(libcmocka-dev)
peer_packages=(default-jdk-headless libtomcat10-java libtbb-dev libboost-dev)
tomcat_packages=(default-jdk-headless tomcat10-common)
snippet_packages=("${tomcat_packages[@]}" libspring-context-java jq)
packaging_packages=(git dpkg-dev xz-utils)
# 32 bits come from a cross compiler, because gcc-multilib conflicts with the one for arm64.
install_test_packages=(clang cmake man-db gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
    gcc-i686-linux-gnu libc6-dev-i386-cross musl-tools)

# Runs a command behind one line of progress on stderr, and shows its output only if it fails.
# A build with nothing to do gets no line.
# Usage: with_progress LABEL COMMAND...
with_progress() {
    local label=$1 log status=0
    log=$(mktemp)
    { "${@:2}" 2>&1 || echo $? >"$log.status"; } | tee "$log" | show_progress "$label" >&2
    if [ -f "$log.status" ]; then
        status=$(<"$log.status")
        cat "$log" >&2
        echo "$label failed." >&2
    fi
    rm -f "$log" "$log.status"
    [ "$status" = 0 ] || exit 1
}

show_progress() {
    local line step shown='' start=$SECONDS
    while IFS= read -r line; do
        [[ $line == ninja:* ]] && continue
        if [ -t 1 ]; then
            step=
            [[ $line =~ ^\[[0-9]+/[0-9]+\] ]] && step=" ${BASH_REMATCH[0]}"
            printf '\r\033[K%s...%s %d s' "$1" "$step" $((SECONDS - start))
        elif [ -z "$shown" ]; then
            echo "$1..."
        fi
        shown=yes
    done
    [ -z "$shown" ] || [ ! -t 1 ] || echo
}

apt_install() {
    "${as_root[@]}" apt-get update -q &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -q --no-install-recommends "$@"
}

# Not empty once install_missing has installed something.
installed_now=

install_missing() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
        [ -z "${POOLBENCH_HAVE_PACKAGES-}" ] || return 0
        echo "This is not Debian. Install your system's equivalents of these packages, then run" \
            "again with POOLBENCH_HAVE_PACKAGES=1:" >&2
        echo "  $*" >&2
        exit 1
    fi
    # One query for all, as this runs before every command.
    local present
    present=$'\n'$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)$'\n'
    for package; do
        [[ $present == *$'\n'"installed $package"$'\n'* ]] && continue
        # Any gnuplot will do, and installing this one would remove the user's.
        [ "$package" = gnuplot-nox ] && command -v gnuplot >/dev/null && continue
        missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    [ "$(id -u)" -eq 0 ] || as_root=(sudo)
    if [ ${#as_root[@]} -gt 0 ] && ! command -v sudo >/dev/null; then
        echo "Some Debian packages are missing, and there is no sudo. As root, run:" >&2
        echo "  apt-get install --no-install-recommends ${missing[*]}" >&2
        exit 1
    fi
    local label="Installing ${#missing[@]} Debian packages"
    [ ${#missing[@]} -gt 2 ] || label="Installing ${missing[*]}"
    # Say what for, before sudo asks for a password.
    [ ${#as_root[@]} -eq 0 ] || echo "With sudo: apt-get install ${missing[*]}" >&2
    with_progress "$label" apt_install "${missing[@]}"
    installed_now=yes
}
