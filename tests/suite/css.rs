//! CSS in SVG files.
