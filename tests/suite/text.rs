//! Text is laid out, ordered and given fonts.
