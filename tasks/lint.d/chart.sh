# shellcheck shell=bash
# The cluster suite lints and dry-runs the chart's templates. This checks its PromQL.
apt_unpack promtool prometheus
apt_install jq jq
promtool test rules tests/cluster/alerts.yaml
# shellcheck disable=SC2016 # the variable is Grafana's
jq '[.panels[].targets[].expr | sub("\\$__rate_interval"; "5m")]
    | {groups: [{name: "dashboard", rules: to_entries | map({record: "query\(.key)", expr: .value})}]}' \
    deploy/chart/files/dashboard.json | promtool check rules /dev/stdin
