//! Reads node transforms directly through the extension interface, bypassing godot-rust.
//!
//! Every query and update calls these methods several times, and godot-rust's checks take twice as
//! long as the methods themselves (see docs/benchmarks/calls.md). The object is looked up once by
//! its id, so a call on a freed object is still safe and returns `None`.
#![allow(unsafe_code)]

use std::ptr;

use godot::classes::CanvasItem;
use godot::prelude::*;
use godot::sys;

/// Declares wrappers for engine methods that take no arguments. Each needs the hash of its
/// signature from `extension_api.json`, which later versions of Godot keep accepting.
macro_rules! methods {
    ($(fn $name:ident() -> $result:ty = $class:ident.$method:ident, $hash:literal;)*) => {$(
        pub fn $name<T: Inherits<$class>>(object: &Gd<T>) -> Option<$result> {
            thread_local! {
                static METHOD: Method =
                    Method::find(stringify!($class), stringify!($method), $hash);
            }
            // SAFETY: The bound on `T` guarantees the class, because the engine never reuses an id,
            // and the hash guarantees the signature.
            METHOD.with(|method| unsafe { method.call(object.instance_id_unchecked()) })
        }
    )*};
}

methods! {
    fn is_inside_tree() -> bool = Node.is_inside_tree, 36873697;
    fn transform_2d() -> Transform2D = CanvasItem.get_global_transform, 3814499831;
    fn transform_3d() -> Transform3D = Node3D.get_global_transform, 3229777777;
}

struct Method {
    interface: &'static sys::GDExtensionInterface,
    /// This is null if the engine has no such method.
    bind: sys::GDExtensionMethodBindPtr,
}

impl Method {
    fn find(class: &str, name: &str, hash: i64) -> Self {
        let (class, name) = (StringName::from(class), StringName::from(name));
        // SAFETY: a node is calling, so the extension is loaded, and both names outlive the call.
        unsafe {
            let interface = sys::get_interface();
            let bind =
                (interface.classdb_get_method_bind)(class.string_sys(), name.string_sys(), hash);
            Self { interface, bind }
        }
    }

    /// # Safety
    ///
    /// The object must be of the method's class, and the method must take no arguments and return
    /// an `R`.
    #[inline(always)]
    unsafe fn call<R: Default>(&self, object: InstanceId) -> Option<R> {
        // SAFETY: any id may be looked up.
        let object =
            unsafe { (self.interface.object_get_instance_from_id)(object.to_i64() as u64) };
        if object.is_null() || self.bind.is_null() {
            return None;
        }
        let (mut result, call) = (R::default(), self.interface.object_method_bind_ptrcall);
        // SAFETY: The object is alive, and the caller guarantees its class and the signature.
        unsafe { call(self.bind, object, ptr::null(), (&raw mut result).cast()) };
        Some(result)
    }
}
