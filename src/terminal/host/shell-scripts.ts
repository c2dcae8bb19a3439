/**
 * The shell integration. Each script lets the shell read the user's own start-up files, then reports commands and
 * the folder as `commands.ts` describes. None changes the prompt.
 */
import { REPORT } from '../commands.ts'

/** The same in bash and zsh. */
const reportFunction = String.raw`
__devdesk_report() {
  local text=$2
  text=@{text//\%/%25}
  text=@{text//$'\n'/%0A}
  text=@{text//$'\t'/%09}
  text=@{text//$'\e'/%1B}
  text=@{text//$'\a'/%07}
  builtin printf '\e]${REPORT};%s;%s\a' "$1" "$text"
}`

/** In POSIX mode bash reads `$ENV` and nothing else, which is the only hook that a true login shell has. */
const bash = String.raw`
builtin set +o posix
builtin shopt -u inherit_errexit 2>/dev/null
if [ -n "@{DEVDESK_ENV-}" ]; then ENV=$DEVDESK_ENV; else builtin unset ENV; fi
builtin unset DEVDESK_ENV DEVDESK_SCRIPT
[ "@{HISTFILE-}" = "$HOME/.sh_history" ] && HISTFILE=$HOME/.bash_history
${reportFunction}
__devdesk_start() {
  local entry kind=G
  entry=$(HISTTIMEFORMAT= builtin history 1)
  [[ $entry =~ ^\ *([0-9]+)\*?\ +(.*)$ ]]
  # A line that the history left out is read from the screen instead.
  [ "@{BASH_REMATCH[1]-}" = "@{__devdesk_next-}" ] && kind=C
  __devdesk_report $kind "@{BASH_REMATCH[2]-}"
}
__devdesk_prompt() {
  local status=$?
  __devdesk_next=$HISTCMD
  __devdesk_report D $status
  __devdesk_report P "$PWD"
  return $status
}

[ -r /etc/profile ] && builtin source /etc/profile
for __devdesk_file in ~/.bash_profile ~/.bash_login ~/.profile; do
  [ -r "$__devdesk_file" ] && { builtin source "$__devdesk_file"; break; }
done
builtin unset __devdesk_file

builtin shopt -q promptvars && PS0=@{PS0-}'$(__devdesk_start)'
PROMPT_COMMAND=__devdesk_prompt$'\n'@{PROMPT_COMMAND-}
# A child shell has none of these functions.
builtin export -n PS0 PROMPT_COMMAND
`

/** Read as `.zshenv`. With `ZDOTDIR` put back, zsh goes on to the user's other files by itself. */
const zsh = String.raw`
if [[ -n @{DEVDESK_ZDOTDIR-} ]]; then ZDOTDIR=$DEVDESK_ZDOTDIR; else builtin unset ZDOTDIR; fi
builtin unset DEVDESK_ZDOTDIR
${reportFunction}
__devdesk_start() { __devdesk_report C "$1" }
__devdesk_prompt() {
  __devdesk_report D $?
  __devdesk_report P "$PWD"
}
preexec_functions+=(__devdesk_start)
precmd_functions+=(__devdesk_prompt)
[[ ! -r @{ZDOTDIR-$HOME}/.zshenv ]] || builtin source "@{ZDOTDIR-$HOME}/.zshenv"
`

const fish = String.raw`
function __devdesk_report
  set -l lines (string replace -a % %25 -- "$argv[2]" | string replace -a \t %09 | string replace -a \e %1B | string replace -a \a %07)
  printf '\e]${REPORT};%s;%s\a' $argv[1] (string join %0A -- $lines)
end
function __devdesk_start --on-event fish_preexec
  __devdesk_report C $argv[1]
end
function __devdesk_finish --on-event fish_postexec
  __devdesk_report D $status
end
function __devdesk_prompt --on-event fish_prompt
  __devdesk_report P $PWD
end
`

/** The scripts write `@{` for the shell's own dollar and brace, which a template literal would take for itself. */
const expand = (script: string): string => script.replaceAll('@{', '${')

/** By file name. */
export const SHELL_SCRIPTS = { 'init.bash': expand(bash), '.zshenv': expand(zsh), 'init.fish': fish }
