//! Karmada's Lua customizations, as manifests.
