//! The webhook configuration that has Karmada call exactly what is served.
