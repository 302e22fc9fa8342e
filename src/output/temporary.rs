//! Files and child processes that must not outlast the program. Each goes when it is dropped, and
//! is listed meanwhile, so that a signal can remove it too.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub struct Registry {
    files: Vec<PathBuf>,
    children: Vec<Child>,
}

/// A signal does not end the program while this is held.
pub fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry { files: Vec::new(), children: Vec::new() });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Registry {
    /// Removes everything, and tells whether there was any file.
    pub fn clear(&mut self) -> bool {
        // Children first, since one could make its file again.
        self.children.drain(..).for_each(|child| _ = stop(child));
        self.files.drain(..).map(std::fs::remove_file).count() > 0
    }

    fn take_child(&mut self, id: u32) -> Option<Child> {
        let index = self.children.iter().position(|child| child.id() == id)?;
        Some(self.children.swap_remove(index))
    }
}

fn stop(mut child: Child) -> io::Result<ExitStatus> {
    child.kill().and_then(|()| child.wait())
}

/// A hidden file with a new name.
pub struct TemporaryFile {
    pub file: File,
    pub path: PathBuf,
}

impl TemporaryFile {
    /// One with the mode of any new file, to be renamed.
    pub fn in_folder(folder: &Path) -> io::Result<Self> {
        let create = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        Self::register(|builder| builder.make_in(folder, create))
    }

    /// One in the system's folder for them, which only its owner can read.
    pub fn private() -> io::Result<Self> {
        Self::register(|builder| builder.tempfile())
    }

    fn register(create: impl FnOnce(&tempfile::Builder) -> io::Result<tempfile::NamedTempFile>) -> io::Result<Self> {
        let mut registry = registry();
        let (file, path) = create(tempfile::Builder::new().prefix(".vecmorph-"))?.keep()?;
        registry.files.push(path.clone());
        Ok(Self { file, path })
    }
}

impl Drop for TemporaryFile {
    fn drop(&mut self) {
        let mut registry = registry();
        // One that was renamed is gone already.
        let _ = std::fs::remove_file(&self.path);
        registry.files.retain(|path| *path != self.path);
    }
}

/// A program that is fed through a pipe. Dropping it kills it.
pub struct Subprocess(u32);

impl Subprocess {
    /// Starts `command`, and gives its standard input and standard error.
    pub fn spawn(command: &mut Command) -> io::Result<(Self, ChildStdin, ChildStderr)> {
        // Ctrl+C goes to a whole process group, and a child that stopped first would look like a failure.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut registry = registry();
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        let (input, errors) = child.stdin.take().zip(child.stderr.take()).expect("they were piped");
        let process = Self(child.id());
        registry.children.push(child);
        Ok((process, input, errors))
    }

    /// Read its standard error to the end first: a signal cannot kill it during this wait.
    pub fn wait(self) -> io::Result<ExitStatus> {
        let child = registry().take_child(self.0);
        child.ok_or(io::ErrorKind::Interrupted)?.wait()
    }
}

impl Drop for Subprocess {
    fn drop(&mut self) {
        registry().take_child(self.0).map(stop);
    }
}
