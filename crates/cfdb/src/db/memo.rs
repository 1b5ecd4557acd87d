//! What a process keeps in memory between questions.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cfdb_core::{Id, Result};

/// Values by the hash of what they are made from, each with whether it was used since the last sweep.
pub(crate) struct Memo<T>(Mutex<BTreeMap<Id, (Arc<T>, bool)>>);

impl<T: Send + Sync + 'static> Memo<T> {
    /// No lock is held while `make` runs, so two threads may both run it.
    pub fn get_or(&self, key: Id, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        if let Some((value, is_used)) = self.lock().get_mut(&key) {
            *is_used = true;
            return Ok(Arc::clone(value));
        }
        let value = Arc::new(make()?);
        self.lock().insert(key, (Arc::clone(&value), true));
        Ok(value)
    }

    /// Frees the values that were not used since the last sweep.
    pub fn sweep(&self) {
        let unused: Vec<_> = self.lock().extract_if(.., |_, (_, is_used)| !std::mem::take(is_used)).collect();
        rayon::spawn(|| drop(unused));
    }

    pub fn clear(&self) {
        self.lock().clear();
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<Id, (Arc<T>, bool)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}
