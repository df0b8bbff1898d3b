# shellcheck shell=bash disable=SC2034
# What the installation checks share. Each works in a scratch folder, and leaves nothing behind.
set -euo pipefail
shopt -s inherit_errexit
umask 022

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$(dirname "$(dirname "$here")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
cd "$scratch"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

passed() {
    echo "ok: $*"
}

# Shows the command's output only if it fails.
quietly() {
    "$@" >"$scratch/log" 2>&1 || {
        cat "$scratch/log" >&2
        fail "$*"
    }
}

# Hides every library from pkg-config and CMake, and the C++ compiler too.
with_only_a_c_compiler() {
    PKG_CONFIG_LIBDIR=/nonexistent PKG_CONFIG_PATH='' CMAKE=false CXX=false "$@"
}

# Makes ./origin a git repository of the working tree, uncommitted changes included.
make_origin() {
    "$root/packaging/source-archive" origin | tar --extract --touch
    git -C origin init --quiet --initial-branch=main
    git -C origin add --all
    git -C origin -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
        commit --quiet --message=Snapshot
}

needed_libraries() {
    readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'
}

# The command is a build of consumer/main.c.
check_consumer() {
    local output
    output=$("$@") || fail "$* failed"
    [ "$output" = "sum 5050" ] || fail "$* printed '$output'"
}

# check_port NAME COMPILER [FLAG...]: builds libtpe with it, and runs programs built the same way.
check_port() {
    local name=$1 program
    shift
    rm -rf port
    CC="$*" quietly meson setup port "$root" -Dharness=false -Dtests=disabled -Ddebug=false \
        -Dwerror=true
    quietly ninja -C port
    local compile=("$@" -D_GNU_SOURCE -I"$root/executor/include" -pthread)
    for program in consumer/main portability/waits; do
        quietly "${compile[@]}" "$here/$program.c" port/variants/libtpe.a -o "${program#*/}"
    done
    quietly "${compile[@]}" "$here/portability/load.c" -ldl -o load
    check_consumer ./main
    quietly timeout 60 ./waits
    quietly ./load port/variants/libtpe.so
    passed "$name: futures, timed waits and dlopen"
}
