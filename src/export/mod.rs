//! Pictures as files. Every file is written whole or not at all.

mod png;
