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
    echo "Installing the missing Debian packages: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
    installed_now=yes
}
