#compdef bfw
# Zsh completion for bfw. Commands and options are read from its own help.

local bfw=${~words[1]} command=run
local -a found
((CURRENT == 2)) || [[ $words[2] == -* ]] || command=$words[2]
local -a examples=(${${bfw:c:A:h}%/bin}/share/bfw/examples/*.cfg(N:t:r))

# After its name, the words are that program's own.
local -a program=(${(M)words[2,CURRENT-1]:#(|*/)llama-(bench|server)}) asked=($bfw $command)
if (($#program)); then
    command=program
    asked=(${~program[1]})
fi

case $command:$words[CURRENT-1]:$PREFIX in
*:*:-*)
    found=($($asked --help 2>/dev/null | grep -oP '(^| )\K--?[a-z][a-z-]*+(?!=)'))
    [[ $command != run || $words[2] != -* ]] || found+=(--print-config) # a one-line form may follow
    compadd -a found
    ;;
program:*) _files ;;
compare:-c:*) _message revision ;;
*:-c:*) _alternative 'files:configuration:_files -g "*.cfg"' "examples:example:($examples)" ;;
*:-r:*) compadd -- $($bfw plugins 2>/dev/null | awk '/^[a-z0-9]/ && /reporter/ { print $1 }') ;;
init:init:*) compadd -a examples ;;
plugins:plugins:*) compadd -- $($bfw plugins 2>/dev/null | awk '/^[a-z0-9]/ { print $1 }') ;;
*)
    if ((CURRENT == 2)); then
        found=(${(f)"$($bfw --help | sed -nE 's/^  ([a-z][a-z-]*) +/\1:/p')"})
        _describe -V command found
    else
        _files
    fi
    ;;
esac
