# Bash completion for bfw. Commands and options are read from its own help.

# _bfw_offer WORD...: adds those that begin with the word being completed.
_bfw_offer() {
    local word
    for word; do
        [[ $word != "${COMP_WORDS[COMP_CWORD]}"* ]] || COMPREPLY+=("$word")
    done
}

# _bfw_offer_lines COMMAND...
_bfw_offer_lines() {
    local lines
    mapfile -t lines < <("$@" 2>/dev/null)
    _bfw_offer "${lines[@]}"
}

_bfw_commands() { "$1" --help | sed -nE 's/^  ([a-z][a-z-]*) .*/\1/p'; }

_bfw_options() { "$@" --help | grep -oP '(^| )\K--?[a-z][a-z-]*+(?!=)' | sort -u; }

# _bfw_plugins BFW KIND
_bfw_plugins() { "$1" plugins | awk -v kind="$2" '/^[a-z0-9]/ && $0 ~ kind { print $1 }'; }

_bfw_examples() {
    local directory
    directory=$(dirname "$(realpath "$(command -v "$1")")")
    find "${directory%/bin}/share/bfw/examples/" -maxdepth 1 -name '*.cfg' -printf '%f\n' |
        sed 's/\.cfg$//'
}

_bfw() {
    local bfw=${1/#\~/$HOME} current=${COMP_WORDS[COMP_CWORD]} command=run
    ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == -* ]] || command=${COMP_WORDS[1]}
    COMPREPLY=()
    # After its name, the words are that program's own.
    local word
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == ?(*/)llama-@(bench|server) ]] || continue
        [[ $current != -* ]] || _bfw_offer_lines _bfw_options "${word/#\~/$HOME}"
        return 0
    done
    case $command:${COMP_WORDS[COMP_CWORD - 1]}:$current in
    *:*:-*)
        _bfw_offer_lines _bfw_options "$bfw" "$command"
        [[ ${COMP_WORDS[1]} != -* ]] || _bfw_offer --print-config # a one-line form may follow
        ;;
    compare:-c:*) ;;
    *:-c:*)
        compopt -o filenames -o plusdirs 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -f -X '!*.cfg' -- "$current")
        _bfw_offer_lines _bfw_examples "$bfw"
        ;;
    *:-r:*) _bfw_offer_lines _bfw_plugins "$bfw" reporter ;;
    init:init:*) _bfw_offer_lines _bfw_examples "$bfw" ;;
    plugins:plugins:*) _bfw_offer_lines _bfw_plugins "$bfw" . ;;
    *) ((COMP_CWORD > 1)) || _bfw_offer_lines _bfw_commands "$bfw" ;;
    esac
}

complete -o default -F _bfw bfw
