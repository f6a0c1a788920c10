# shellcheck shell=bash
apt_install shellcheck shellcheck
git grep -lzE '^(#!/usr/bin/env bash|# shellcheck shell=bash)$' | xargs -0 shellcheck --external-sources
