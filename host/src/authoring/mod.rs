//! Scaffolds and builds plugin projects.
