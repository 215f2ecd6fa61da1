# Completion for the emd filters. Modes, options and their choices are read from --help.
_emd() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} modes='' mode=() words=''
    case ${1##*/} in
    emd-sim) modes='pyloric circuit bursts predict blackbody noise' ;;
    emd-calibrate) modes='predictions pyloric blackbody' ;;
    esac
    ((COMP_CWORD > 1)) && [[ " $modes " == *" ${COMP_WORDS[1]} "* ]] && mode=("${COMP_WORDS[1]}")

    # One option to a line, with its description.
    _emd_options() { "$1" "${mode[@]}" --help | awk '/^  (-., |    )--/ { printf "\n" } { printf "%s", $0 }'; }
    if [[ $word == -* ]]; then
        words=$(_emd_options "$1" | sed -n 's/^  .... *\(--[a-z-]*\).*/\1/p')
    elif [[ $before == --* ]]; then
        words=$(_emd_options "$1" | sed -n "s/^  ....${before//[^a-z-]/} .*\[\([a-z0-9-]*|[a-z0-9|-]*\)\].*/\1/p" | tr '|' ' ')
    elif ((COMP_CWORD == 1)); then
        words=$modes
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _emd emd-{bemd,calibrate,calplot,compare,criteria,fit,loss,plot,ppf,sim}
