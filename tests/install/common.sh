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
