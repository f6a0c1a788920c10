# shellcheck shell=bash
apt_unpack docker-registry docker-registry
have oras || conda_install oras oras
