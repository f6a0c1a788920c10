//! Plugins from a cluster, and the host's registration in it.
