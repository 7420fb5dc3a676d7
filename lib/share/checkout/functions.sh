# shellcheck shell=sh disable=SC2015,SC2154,SC2251,SC3045
# What build.sh and test.sh are written in. It needs a POSIX shell, coreutils, find, grep, sed and
# awk. The script that loads it has set $here to this folder.
#
# The recorded commands name absolute paths. So $root stands for /, and the project is copied to its
# recorded path below that. A finished build is kept as built/, and each test gets a fresh copy of
# it at $root, because a program may have its own path compiled in.
set -eu
project=${here%/*}
root=$here/root
data=$here/data
each=$here/each # "$each"/new.c stands for each new .c file, and "$each"/new.c.o for its object
nice=$(command -v nice)
timeout=$(command -v timeout)
tests=

die() {
    printf '%s: %s\n' "$0" "$1" >&2
    exit 2
}

recorded_at() { recorded=$1; }

remove() {
    rm -rf "$@" 2>/dev/null || { chmod -R u+rwX "$@" || :; rm -rf "$@"; }
}

# Changes with any edit of the project or of build.sh, and when the folder is moved.
fingerprint() (
    cd "$project"
    pwd -P
    find . \( -path "./${here##*/}" -o -name .git \) -prune -o -type f -exec cksum {} + \
        -o -type l -print -exec readlink {} \; | LC_ALL=C sort | cksum
    cksum <"$here/build.sh"
)

# Laying out files. Each of these does nothing if a symlink would lead it out of $root.

is_inside() {
    case $(realpath -m -- "$1")/ in "$root"/*) ;; *) return 1 ;; esac
}
has_room() { is_inside "${1%/*}/." && mkdir -p "${1%/*}"; }
folder() { ! is_inside "$1" || mkdir -p "$1"; }
absent() { ! is_inside "${1%/*}/." || remove "$1"; }
symlink() { ! has_room "$2" || { remove "$2" && ln -s -- "$1" "$2"; }; }
copy() { [ ! -e "$1" ] || ! has_room "$2" || cp -pT --remove-destination "$1" "$2"; }
# blank PATH SIZE: a file of which only the size is known.
blank() { [ -e "$1" ] || [ -L "$1" ] || ! has_room "$1" || truncate -s "$2" "$1"; }
# put NAME PATH MODE TIME
put() {
    ! has_room "$2" ||
        { cp -T --remove-destination "$data/$1" "$2" && touch -d "@$4" "$2" && chmod "$3" "$2"; }
}
# toolchain PATH PLACE: PLACE is absolute, or relative to your home folder.
toolchain() {
    case $2 in /*) place=$2 ;; *) place=${HOME:-}/$2 ;; esac
    [ ! -e "$place" ] || symlink "$place" "$1"
}

as_pattern() { printf '%s\n' "$1" | LC_ALL=C sed 's/[][\\.*^$/]/\\&/g'; }

# Puts $root before the project's recorded path, wherever the file has that.
relocate() {
    [ -r "$1" ] && [ ! -L "$1" ] && is_inside "$1" || return 0
    old=$(as_pattern "$recorded")
    new=$(printf '%s\n' "$root" | LC_ALL=C sed 's/[\\&/]/\\&/g')
    time=$(stat -c %Y "$1")
    LC_ALL=C sed -i "s/\(^\|[^[:alnum:]._/-]\|-[[:alpha:]]*\)\($old\)\b/\1$new\2/g" "$1"
    touch -d "@$time" "$1"
}

# start LAUNCHER DIR NAME=VALUE... -- COMMAND...: replaces this shell by the command, with only
# those variables. env would take a program with = in its path for one more, so a launcher runs it.
start() {
    launcher=$1
    folder "$2"
    cd "$2"
    shift 2
    for word; do
        shift
        case $launcher$word in
        build--) set -- "$@" "$nice" -n 0 && launcher=. ;;
        test--) set -- "$@" "$timeout" -k 2 "$seconds" && launcher=. ;;
        buildPATH=*) set -- "$@" "$word:$root/tmp/.bin" ;;
        *) set -- "$@" "$word" ;;
        esac
    done
    exec env -i -- TMPDIR="$root/tmp" "$@"
}

# Building.

# Lists the files that were added to the project, and have no main function.
find_new_sources() {
    (cd "$root$recorded" && find . -type f | grep -vxFf "$data/$1" | LC_ALL=C sort |
        while IFS= read -r file; do
            grep -Eq '\b(int|void)\s+main\s*\(' "$file" || printf '%s\n' "$root$recorded${file#.}"
        done) >"$here/new"
}

in_build() (
    dir=$1
    shift
    start build "$dir" "PATH=/usr/bin:/bin" "PWD=$dir" "XDG_CACHE_HOME=$here/cache" \
        CCACHE_DISABLE=1 "$@"
)

# call DIR NAME=VALUE... -- COMMAND...: one compiler call. It gets the new sources, and goes without
# those that were deleted and their objects. If it is left with none, it is not made.
call() {
    dir=$1 before='' has_input='' has_lost=''
    shift
    for word; do
        shift
        case $word in
        "$each"/new.*)
            rest=${word#"$each"/new.}
            while IFS= read -r file; do
                [ "${file##*.}" = "${rest%%.*}" ] && [ "${only:-$file}" = "$file" ] || continue
                set -- "$@" "$file${rest#"${rest%%.*}"}"
                has_input=yes
            done <"$here/new"
            ;;
        *)
            if is_lost; then has_lost=yes; else set -- "$@" "$word"; fi
            ;;
        esac
        before=$word
    done
    [ -n "$has_lost" ] && [ -z "$has_input" ] || in_build "$dir" "$@"
}

is_lost() {
    case $before in -o | -M? | -include) return 1 ;; esac
    case $word in "$root"/*) path=$word ;; -* | *=* | /*) return 1 ;; *) path=$dir/$word ;; esac
    case $word in *.c | *.cc | *.cpp | *.cxx | *.java | *.o) ;; *) return 1 ;; esac
    [ ! -e "$path" ] || { has_input=yes && return 1; }
}

call_for_each() {
    for word; do
        case $word in "$each"/new.*) extension=${word#"$each"/new.} ;; esac
    done
    while IFS= read -r only <&3; do
        [ "${only##*.}" != "${extension%%.*}" ] || call "$@"
    done 3<"$here/new"
    only=
}

# A build command may go on to run tests, so only its outputs tell whether it has worked. It may
# also put afid before its compilers.
whole_build() {
    mkdir -p "$root/tmp/.bin"
    cat >"$root/tmp/.bin/afid" <<'END'
#!/bin/sh
while :; do
    case $1 in --) shift; break ;; --monitor | --expect) shift 2 ;; -*) shift ;; *) break ;; esac
done
exec "$@"
END
    chmod +x "$root/tmp/.bin/afid"
    in_build "$@" || :
}

made() { [ -f "$1" ] || die "the build has not made ${1#"$root"}"; }

run_build() {
    only=
    remove "$here/built.from" "$here/built" "$root"
    from=$(fingerprint)
    mkdir -p "$root/tmp" "$root$recorded"
    find "$project/" -mindepth 1 -maxdepth 1 ! -name "${here##*/}" ! -name .git \
        -exec cp -a -t "$root$recorded" {} +
    build </dev/null
    cp -a "$root" "$here/built"
    printf '%s\n' "$from" >"$here/built.from"
}

# Running one test, in a subshell. Its output goes to $log.stdout and $log.stderr.

stdin() { input=$1 input_file=$data/${2:-}; }
limit() { limits="$limits $1:$2"; }
skip() {
    fail "$1" || exit 77
}

launch() (
    for pair in c:0 f:2097152 $limits; do
        ulimit -S "-${pair%:*}" "${pair#*:}" 2>/dev/null || :
    done
    start test "$@"
)

# run SECONDS UMASK DIR NAME=VALUE... -- COMMAND...
run() {
    seconds=$1 status=0
    umask "$2"
    shift 2
    {
        case $input in
        closed) launch "$@" <&- ;;
        file) launch "$@" <"$input_file" ;;
        pipe) { cat "$input_file" 2>/dev/null || :; } | launch "$@" ;;
        *) launch "$@" </dev/null ;;
        esac || status=$?
    } >"$log.stdout" 2>"$log.stderr"
    [ "$status" -ne 124 ] || fail "does not end within $seconds s"
}

# Judging it. The first reason for a failure is the one that is shown.

fail() {
    [ -s "$log.reason" ] || printf '%s\n' "$1" >"$log.reason"
    return 1
}

exits() { [ "$status" -eq "$1" ] || fail "exits $status, and not $1"; }
exits_other_than() { [ "$status" -ne "$1" ] || fail "exits $status, as it did when it crashed"; }
exits_at_all() { [ "$status" -lt 124 ] || [ "$status" -gt 192 ] || fail "exits $status"; }
exits_with_error() { exits_at_all && { [ "$status" -ne 0 ] || fail "exits 0, and not with an error"; }; }
does_not_report() { ! grep -aqF -e "$1" "$log.stderr" || fail "reports $1"; }

no_memory_error() {
    ! grep -aEq -e ':[0-9]+: runtime error: |(ERROR|WARNING): [A-Za-z]+Sanitizer' \
        -e '^==[0-9]+== (Invalid |Conditional jump|Use of uninit|ERROR SUMMARY: [1-9])' \
        "$log.stderr" || fail "a sanitizer reports an error"
}

# Prints "-" if the output has words of failure, and then the first test of that list of names which
# it reports as failed.
find_failure() {
    LC_ALL=C sed 's/\x1b\[[0-9;]*m//g' "$log.stdout" "$log.stderr" | LC_ALL=C awk '
        BEGIN { while ((getline name <ARGV[1]) > 0) if (name != "") names[name]; ARGV[1] = "" }
        function fails(line) {
            return line ~ /FAIL|ERROR|[Ff]ail(ed|ure)|not ok|^ *[0-9]+\) |\[X\]|✘|✕|✖|●/ &&
                line !~ /PASS|XFAIL|\[ *OK *\]|^ *ok |\.\.\. ok|# TODO/
        }
        fails($0) || heading {
            if (!has_failure++) printf "-"
            for (name in names) {
                line = " " $0 " "
                while ((at = index(line, name)) > 0) {
                    rest = substr(line, at + length(name))
                    if (substr(line, at - 1, 1) !~ /[A-Za-z0-9_]/ && rest !~ /^([A-Za-z0-9_]|\.[a-z]+:)/ &&
                        (heading || fails(substr(line, 2, at - 2) rest))) { print name; exit }
                    line = "_" rest
                }
            }
        }
        { heading = /^(Failure|Error):$/ }' "$data/$1"
}

none_fails() {
    failed=$(find_failure "$1")
    [ -z "${failed#-}" ] || fail "${failed#-} fails"
}

# others_may_fail [STATUS]: after none_fails, accepts an error status that other tests explain.
others_may_fail() {
    [ "$status" -eq 0 ] || { exits_at_all && exits "${1:-$status}" && [ -n "$failed" ]; } || exits 0
}

ignore_durations() {
    durations='s/\b[0-9]\+\(\.[0-9]\+\)\? \?\([mnu]\?s\|µs\|secs\?\|seconds\)\b/#/g'
}
output_may_vary() { may_vary=yes; }

without_root() { LC_ALL=C sed "s/$(as_pattern "$root")//g;${2:-}" "$1"; }

# The program has asked for the time or for random bytes, which were recorded and are now others.
# So what differs from the recorded result counts only if it is the same in a second run.
varies() {
    [ -n "$may_vary" ] || return 1
    [ -z "$is_second" ] || { ! grep -qxF -e "$1" "$log.seen"; return; }
    printf '%s\n' "$1" >>"$log.seen"
    return 1
}

prints() {
    size=$(wc -c <"$data/$1")
    [ "$size" -ge 1000000 ] || size=-0 # only the start of a long output was recorded
    found=$(without_root "$log.stdout" | head -c "$size" | LC_ALL=C sed "$durations" | sha256sum)
    [ "$found" = "$(LC_ALL=C sed "$durations" "$data/$1" | sha256sum)" ] || varies "$found" ||
        fail "prints something else than ${here##*/}/data/$1"
}

writes() {
    [ -f "$1" ] || { fail "does not write ${1##*/}"; return; }
    found=$(without_root "$1" | sha256sum)
    [ "${found%% *}" = "$2" ] || varies "$found" || fail "writes something else to ${1##*/}"
}

# Running all of them.

# add_test NAME REPEATS COMMAND: NAME is a function.
add_test() {
    tests="$tests $1"
    eval "repeats_$1=\$2 command_$1=\$3"
}

run_once() {
    remove "$root" "$log.reason"
    cp -a "$here/built" "$root"
    set +e
    (
        set -e
        input='' limits='' durations='' may_vary='' is_second=$2
        "$1"
    )
    result=$?
    set -e
}

run_test() {
    log=$here/logs/$1
    eval "left=\$repeats_$1 command=\$command_$1"
    result=0
    while [ "$result" -eq 0 ] && [ "$left" -gt 0 ]; do
        left=$((left - 1))
        remove "$log.seen"
        run_once "$1" ''
        [ "$result" -eq 0 ] || [ ! -s "$log.seen" ] || run_once "$1" yes
    done
    reason=$(cat "$log.reason" 2>/dev/null || echo "cannot be set up")
    case $result in
    0) printf 'PASS %s  %s\n' "$1" "$command" ;;
    77) printf 'SKIP %s  %s  %s\n' "$1" "$command" "$reason" ;;
    *) printf 'FAIL %s  %s  %s\n' "$1" "$command" "$reason" ;;
    esac
}

run_tests() {
    if [ "${1:-}" = --list ]; then
        for name in $tests; do echo "$name"; done
        return
    fi
    for name; do
        case $name in *[!a-z0-9_]*) ;; *) case "$tests " in *" $name "*) continue ;; esac ;; esac
        die "there is no test $name; see --list"
    done
    [ "$(fingerprint)" = "$(cat "$here/built.from" 2>/dev/null)" ] || sh "$here/build.sh" >&2 ||
        die "the build fails"
    mkdir -p "$here/logs"
    verdict=0
    # shellcheck disable=SC2048
    for test in ${*:-$tests}; do
        run_test "$test"
        case $result:$test in
        0:* | 77:guard_*) ;;
        77:*) [ "$verdict" -eq 1 ] || verdict=2 ;;
        *) verdict=1 ;;
        esac
    done
    exit "$verdict"
}
