#!/usr/bin/env bats
# jm, built and installed away from the checkout.
load ../common

# make, with none of the flags of the one that runs the tests, and quick rather than fast.
plain_make() {
    env -u MAKEFLAGS -u SANITIZE -u BUILD -u LDFLAGS make -s -j "$(nproc)" CFLAGS=-O0 "$@"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    plain_make -C "$ROOT" BUILD="$PWD" dist
    tar -xf jm-*.tar.gz
    mv jm-*/ source
}

# main_job PREFIX: run the installed demo with only the installed tools.
main_job() {
    run -0 env PATH="$1/bin:/usr/bin:/bin" "$1/share/doc/jm/examples/demo"
    has "$output" "16 GiB" "3 jobs: 3 done"
}

@test "the source archive builds without git into a package that installs and works" {
    [ ! -e "$BATS_FILE_TMPDIR/source/.git" ]
    plain_make -C "$BATS_FILE_TMPDIR/source" deb
    package=$(echo "$BATS_FILE_TMPDIR"/source/build/jm_*.deb)
    has "$(dpkg-deb -f "$package" Depends)" libc6 libjansson4 libcurl4 libsmartcols1 libarchive libssl3
    mkdir -p root/var/lib/dpkg
    PATH=$PATH:/usr/sbin:/sbin dpkg --root="$PWD/root" --log=/dev/null --force-not-root,depends -i "$package"
    main_job "$PWD/root/usr"
    zgrep -q ram-unit root/usr/share/man/man1/jm-jdl-lint.1.gz
}

@test "a clone installs under the home, works there, and uninstalls" {
    git init -q --bare origin.git
    export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.org
    export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.org
    git --git-dir origin.git --work-tree "$BATS_FILE_TMPDIR/source" add -A
    git --git-dir origin.git --work-tree "$BATS_FILE_TMPDIR/source" commit -qm import
    git clone -q "file://$PWD/origin.git" clone
    # shellcheck disable=SC2088 # sh and zsh leave it to make as well
    plain_make -C clone install 'PREFIX=~/.local'
    mv clone elsewhere
    main_job "$HOME/.local"
    cd "$HOME/.local/share"
    ls man/man1/jm-kill.1 man/man5/jm-jdl.5 man/man7/jm.7 bash-completion/completions/jm-mem \
        zsh/site-functions/_jm fish/vendor_completions.d/jm-match.fish
    plain_make -C "$OLDPWD/elsewhere" uninstall PREFIX="$HOME/.local"
    same "$(find "$HOME/.local" -type f)" ""
}

@test "DESTDIR moves the files, and may hold a blank" {
    plain_make -C "$BATS_FILE_TMPDIR/source" install DESTDIR="$PWD/my stage" PREFIX=/opt/jm
    main_job "$PWD/my stage/opt/jm"
    plain_make -C "$BATS_FILE_TMPDIR/source" uninstall DESTDIR="$PWD/my stage" PREFIX=/opt/jm
    same "$(find . -type f)" ""
}
