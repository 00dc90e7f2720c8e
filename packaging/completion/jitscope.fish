# jitscope gives the commands and the options. After the command, fish adds the files.

complete --command jitscope --condition __fish_is_first_token --no-files
complete --command jitscope --arguments '(jitscope complete -- (commandline -opc)[2..] "$(commandline -ct)")'
