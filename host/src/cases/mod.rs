//! Case files in Karmada's format.
