# The manual agrees with --help, its examples run, and completion works.
source "$EMD_SOURCE/tests/cli/lib.sh"
man=$EMD_SOURCE/man
commands=(emd-{bemd,calibrate,calplot,compare,criteria,fit,loss,plot,ppf} 'emd-sim '{pyloric,circuit,bursts,predict,blackbody,noise} 'emd-calibrate '{predictions,pyloric,blackbody})

# shellcheck disable=SC2086 # a command may have a mode
for command in "${commands[@]}"; do
    $command --help | sed -n 's/^  ....\(--[a-z-]*\).*/\1/p' >>"${command%% *}.help"
    equal "$command --version" "$($command --version | cut -d ' ' -f 1,2)" "${command%% *} (emd)"
done
documented() { grep -ohE 'Fl -[a-z-]+' "$@" | sed 's/Fl /-/' | sort -u; }
for help in *.help; do
    page=$man/${help%.help}.1
    equal "${page##*/} has every option" "missing: $(comm -23 <(sort -u "$help") <(documented "$page" "$man/emd.7") | xargs)" 'missing: '
    equal "${page##*/} has no other" "unknown: $(comm -13 <(sort -u "$help") <(documented "$page") | xargs)" 'unknown: '
done

for page in "$man"/*.[157]; do
    name=${page##*/}
    if command -v mandoc >/dev/null; then check "$name is well formed" mandoc -Tlint -Wwarning "$page"; fi
    mkdir "$name"
    sed -n '/^\.Sh EXAMPLES/,/^\.Sh [^E]/{/^\.Bd -literal/,/^\.Ed/{/^\./!p}}' "$page" |
        sed "s/\\\\e/\\\\/g; s/\\\\&//g; s|/usr/local/share/emd|$EMD_SOURCE/share|g" >"$name/examples"
    if grep -q '^parallel' "$name/examples" && ! command -v parallel >/dev/null; then continue; fi
    (cd "$name" && test -s examples && HOME=$PWD bash -eo pipefail examples </dev/null >out 2>err) || cat "$name/err" - <<<failed >"$name/failure"
    equal "the examples of $name run" "$(cat "$name/failure" 2>/dev/null || echo ran)" ran
done

# shellcheck source=../../share/completion.bash
source "$EMD_SOURCE/share/completion.bash"
completes() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _emd "$1"
    echo "${COMPREPLY[*]}"
}
equal 'modes complete' "$(completes emd-sim bl)" blackbody
equal "a mode's options complete" "$(completes emd-calibrate pyloric --input-)" '--input-sd --input-tau'
equal 'choices complete' "$(completes emd-bemd --print pa)" 'pairs paths'
