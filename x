#!/usr/bin/env bash
# The task runner: `./x TASK [ARGS]` runs tasks/TASK from the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

if [[ $# -gt 0 && -f tasks/$1 && -x tasks/$1 ]]; then
    exec "tasks/$1" "${@:2}"
fi
echo "usage: ./x TASK" >&2
for task in tasks/*; do
    if [[ -f $task && -x $task ]]; then
        printf '  %-10s %s\n' "${task#tasks/}" "$(sed -n '2s/^# //p' "$task")" >&2
    fi
done
exit 2
