# shellcheck shell=bash
if [[ -z ${KARMADA_PEER-} ]]; then
    say "building the peer, which takes minutes the first time"
    tasks/peer
fi
