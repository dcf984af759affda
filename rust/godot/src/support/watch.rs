//! Connects to a signal of an engine object and disconnects on drop, so that a hot reload leaves no
//! stale connection.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::prelude::*;

pub struct SignalWatch {
    object: InstanceId,
    signal: &'static str,
    handler: Callable,
}

impl SignalWatch {
    pub fn new(
        mut object: Gd<Object>,
        signal: &'static str,
        handler: impl FnMut(&[&Variant]) + Send + Sync + 'static,
    ) -> Self {
        #[cfg(feature = "threads")]
        let handler = Callable::from_sync_fn(signal, handler);
        #[cfg(not(feature = "threads"))]
        let handler = Callable::from_fn(signal, handler);
        // With the typed `connect`, godot-rust would warn about the connection at every reload,
        // even though `drop` removes it.
        object.call("connect", &[signal.to_variant(), handler.to_variant()]);
        Self {
            object: object.instance_id(),
            signal,
            handler,
        }
    }
}

impl Drop for SignalWatch {
    fn drop(&mut self) {
        if let Ok(mut object) = Gd::<Object>::try_from_instance_id(self.object) {
            object.disconnect(self.signal, &self.handler);
        }
    }
}

/// Records whether a resource has changed since the watch was created.
pub struct ChangeWatch {
    has_changed: Arc<AtomicBool>,
    _watch: SignalWatch,
}

impl ChangeWatch {
    pub fn new(resource: Gd<Resource>) -> Self {
        let has_changed = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&has_changed);
        let note = move |_: &[&Variant]| flag.store(true, Ordering::Relaxed);
        Self {
            has_changed,
            _watch: SignalWatch::new(resource.upcast(), "changed", note),
        }
    }

    pub fn has_changed(&self) -> bool {
        self.has_changed.load(Ordering::Relaxed)
    }
}
