//! The fuzz targets are in `examples/`.
