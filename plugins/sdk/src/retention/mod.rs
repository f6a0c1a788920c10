//! Karmada's own retention, which a Retain webhook displaces.
