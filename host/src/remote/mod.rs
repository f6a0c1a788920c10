//! Modules from registries and web servers.
