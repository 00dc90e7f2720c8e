#compdef jitscope
# jitscope gives the commands and the options. Anything else is a file.

local -a choices=(${(f)"$(${~words[1]} complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
choices=(${choices/$'\t'/:})
_describe jitscope choices || _files
