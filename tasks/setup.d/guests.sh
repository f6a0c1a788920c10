# shellcheck shell=bash
say "building the guests"
tasks/plugins
tasks/puppet
