# shellcheck shell=bash
conda_install kubernetes etcd kubernetes-server=1.34 kubernetes-client=1.34 kubernetes-helm
