//! A value that another thread may replace.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crate::error::Result;
use crate::morph::{Morph, unique_id};
use crate::scene::Drawable;
use crate::shape::Material;
use crate::sound::{Cue, Sound};

/// The last good version of something loaded from files. Clones share it.
pub struct Live<T> {
    id: u64,
    state: Arc<Mutex<State<T>>>,
}

struct State<T> {
    value: T,
    error: Option<Arc<str>>,
}

fn lock<T>(state: &Mutex<T>) -> MutexGuard<'_, T> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T> Clone for Live<T> {
    fn clone(&self) -> Self {
        Self { id: self.id, state: self.state.clone() }
    }
}

impl<T: Clone> Live<T> {
    /// A value that never changes.
    pub fn fixed(value: T) -> Self {
        Self { id: unique_id(), state: Arc::new(Mutex::new(State { value, error: None })) }
    }

    /// The last version that loaded.
    pub fn get(&self) -> T {
        lock(&self.state).value.clone()
    }

    /// Why the files as they are now do not load, if they do not.
    pub fn error(&self) -> Option<Arc<str>> {
        lock(&self.state).error.clone()
    }

    pub(super) fn downgrade(&self) -> WeakLive<T> {
        WeakLive(Arc::downgrade(&self.state))
    }
}

/// The watcher's end of a [`Live`]. It does not keep the value alive.
pub struct WeakLive<T>(Weak<Mutex<State<T>>>);

impl<T> WeakLive<T> {
    pub fn is_held(&self) -> bool {
        self.0.strong_count() > 0
    }

    pub fn error(&self) -> Option<Arc<str>> {
        lock(&*self.0.upgrade()?).error.clone()
    }

    /// A failure is logged and kept, and leaves the value as it was.
    pub fn update(&self, outcome: Result<T>) {
        let Some(state) = self.0.upgrade() else { return };
        match outcome {
            Ok(value) => *lock(&state) = State { value, error: None },
            Err(error) => {
                log::error!("{error}");
                lock(&state).error = Some(error.to_string().into());
            }
        }
    }
}

impl Drawable for Live<Morph> {
    #[inline]
    fn identity(&self) -> u64 {
        self.id
    }

    fn current(&self) -> Morph {
        self.get()
    }
}

impl From<&Live<Material>> for Material {
    fn from(material: &Live<Material>) -> Self {
        material.get()
    }
}

impl From<&Live<Sound>> for Cue {
    fn from(sound: &Live<Sound>) -> Self {
        sound.get().cue()
    }
}
