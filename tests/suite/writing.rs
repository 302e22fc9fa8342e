//! Files are written without losing work.
