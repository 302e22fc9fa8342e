//! Standard output, whose reader may leave at any time.

use std::io::{self, BufWriter, ErrorKind, Write};

use vecmorph::{Error, Result};

/// A closed pipe is no failure: it means that nobody wants the rest.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::Write("standard output".into(), cause)),
        _ => Ok(()),
    }
}
