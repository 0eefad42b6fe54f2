#!/bin/sh
# A Gomocup engine that plays the first empty cell, with one fault or quirk: the mode in $1.
# Faults come on its second move of a game, unless the mode says otherwise.
mode=$1 arguments=$* cr=$(printf '\r')
echo $$ >> pids
say() {
    case $mode in
    lone-cr) printf '%s\r' "$1" ;;
    unflushed) ;;
    *) printf '%s\n' "$1" ;;
    esac
}
taken=" "

case $mode in
silent) echo "loading weights" >&2; exec sleep 1000 ;;
weighted) weights=$(cat "${2:-weights.txt}") ;;
dies) echo "no such model" >&2; exit 3 ;;
chatty) say "MESSAGE hello before any command" ;;
spawner | deaf)
    sleep 1000 & echo $! >> pids
    setsid sleep 1000 & echo $! >> pids ;;
esac

move() {
    moves=$((moves + 1))
    case $mode in
    # Its "weights" are the cell that it starts to look from.
    weighted) cell=$weights ;;
    erratic) cell=$(($(od -An -N1 -tu1 /dev/urandom) % 100)) ;;
    *) cell=0 ;;
    esac
    while :; do
        case "$taken" in *" $((cell % width)),$((cell / width)) "*) cell=$((cell + 1)) ;; *) break ;; esac
    done
    reply="$((cell % width)),$((cell / width))"
    case $mode:$moves in
    stillborn:1 | crash:2) echo "it broke" >&2; exit 1 ;;
    orphan:2) sleep 1000 & echo $! >> pids; exit 1 ;;
    held:2) : > "thinking-$$"; until [ -e go ]; do sleep 0.02; done ;;
    held-later:1) if [ "$restarted" ]; then : > "thinking-$$"; until [ -e go ]; do sleep 0.02; done; fi ;;
    no-network:*) say "ERROR no network for this board"; return ;;
    grumbles:1) say "ERROR no opening book"; sleep 0.5 ;;
    stuck:1 | hang:2 | spawner:2) : > thinking; sleep 1000 ;;
    flood:2) yes "MESSAGE still thinking" ;;
    endless-line:2) yes | tr -d '\n' ;;
    stderr-flood:2) yes >&2 ;;
    occupied:2) reply=$last ;;
    off-board:2) reply="$width,0" ;;
    negative:2) reply="-1,0" ;;
    leaky:1) say "MESSAGE asking with $arguments and $MY_API_KEY" ;;
    leaky:2) echo "Traceback in $PWD: 401 for $arguments and $MY_API_KEY and $SHELL_TOKEN" >&2; exit 1 ;;
    weighted:1) if [ -e next-weights.txt ]; then mv next-weights.txt weights.txt; fi ;;
    inattentive-no-about:*) sleep 0.05 ;;
    slow:1) sleep 1.3 ;;
    steady:*) sleep 0.2 ;;
    chatty:*) printf 'MESSAGE dep \377\n-\001 ev 3\n\nDEBUG best: [8,8]\nERROR Unknown command: TIME_LEFT\n'; echo "9,9" >&2 ;;
    suggest:*) say "SUGGEST $reply"; return ;;
    esac
    play "$reply"
}

play() {
    taken="$taken$1 " last=$1
    if [ "$mode" = loose ]; then say "${1%,*} , ${1#*,}  "; else say "$1"; fi
    case $mode in
    hasty) busy=yes ;;
    inattentive*) timeout 0.005 cat > /dev/null ;;
    twice) say "$1" ;;
    twice-late) sleep 0.05; say "$1" ;;
    esac
}

while IFS=" $cr" read -r word rest; do
    rest=${rest%"$cr"}
    case $word in
    ABOUT) case $mode in *no-about) ;; unknown-about) say UNKNOWN ;; *) say 'name="mock", version="1 [x]"' ;; esac ;;
    START | RECTSTART)
        width=${rest%,*} moves=0
        # The official template empties its board only on RESTART.
        if [ "$mode" != template ]; then taken=" "; fi
        case $mode:$word:$busy in
        refuses:*) say "ERROR unsupported size" ;;
        no-rectstart:RECTSTART:*) ;;
        hasty:*:yes) busy=; say "ERROR Unknown command: $rest" ;;
        loose:*) say "ok - all is well" ;;
        chatty:*) say OK; say "MESSAGE config: after the OK" ;;
        *) say OK ;;
        esac ;;
    RESTART)
        case $mode:$busy in
        no-restart:*) say "UNKNOWN command" ;;
        ignores-restart:*) ;;
        exits-on-restart:*) exit 1 ;;
        hasty:yes) busy=; say "ERROR Unknown command: START" ;;
        *) taken=" " moves=0 restarted=yes; say OK ;;
        esac ;;
    INFO)
        case $mode:$rest in
        "no-caro:rule 9") say "ERROR unsupported rule" ;;
        slow-info:max_memory*) if [ "$memory" != "$rest" ]; then memory=$rest; sleep 2; fi ;;
        always-slow-info:max_memory* | slow-info-no-about:max_memory*) sleep 2 ;;
        esac ;;
    BEGIN) if [ "$mode" = no-begin ]; then say "ERROR unknown command"; else move; fi ;;
    DONE) move ;;
    TURN) taken="$taken$rest "; move ;;
    PLAY) play "$rest" ;;
    END) if [ "$mode" = deaf ]; then say "0,0"; else exit 0; fi ;;
    *,*,*) taken="$taken${word%,*} " ;;
    esac
done
if [ "$mode" = deaf ]; then exec sleep 1000; fi
