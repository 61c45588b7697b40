#!/usr/bin/env bash
# To be sourced. Runs apt on a state of its own, so that this machine's packages stay as they are.

# private_apt_open STATE ARCHITECTURE SUITE...   Fetches the lists. The first suite is preferred.
private_apt_open() {
    local mirror suite
    apt_state=$1 apt_architecture=$2 apt_suite=$3
    # shellcheck disable=SC2016 # apt expands it
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [[ $mirror ]] || { echo "apt knows no Debian mirror; run 'apt-get update' on a Debian system" >&2; return 1; }
    mkdir -p "$apt_state"/{lists,archives}/partial
    touch "$apt_state/status"
    for suite in "${@:3}"; do
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    done >"$apt_state/sources.list"
    private_apt apt-get update -o APT::Update::Error-Mode=any
}

# private_apt apt-get|apt-cache ARGUMENT...
private_apt() {
    "$1" -qq -o Dir::State="$apt_state" -o Dir::State::status="$apt_state/status" -o Dir::Cache="$apt_state" \
        -o Dir::Etc::sourcelist="$apt_state/sources.list" -o Dir::Etc::sourceparts=/dev/null -o Acquire::Languages=none \
        -o APT::Architecture="$apt_architecture" -o APT::Architectures="$apt_architecture" \
        -o APT::Default-Release="$apt_suite" -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=true "${@:2}"
}

private_apt_download() {
    (cd "$apt_state/archives" && private_apt apt-get download "$@")
}

# private_apt_unpack ROOT [OPTION OF TAR]...   Unpacks what has been downloaded.
private_apt_unpack() {
    local package
    for package in "$apt_state"/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$@"
        rm "$package"
    done
}
