# Completion for fish. `afid --complete` knows the candidates.

function __afid_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l lines (command afid --complete $words[2..] "$typed" 2>/dev/null)
    for line in $lines
        switch $line
            case :files
                __fish_complete_path "$typed"
            case ':command *'
                if test (count $lines) = 1
                    set -l first (math (string split ' ' $line)[2] + 1)
                    complete -C (string join ' ' -- (string escape -- $words[$first..]) "$typed" | string collect --allow-empty)
                end
            case '*'
                printf '%s\n' $line
        end
    end
end

complete -c afid -f -a '(__afid_complete)'
