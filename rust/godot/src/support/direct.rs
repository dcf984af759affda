//! The few engine methods that every mover calls on every update, without godot-rust between.
//!
//! Round each call godot-rust takes a global lock and checks the thread and the object twice,
//! which is several times the work of these methods. Here the object is looked up once, by its id,
//! so a call on one that has been freed is still safe, and gives `None`.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr;

use godot::classes::{CanvasItem, Engine, GridMap, TileMapLayer};
use godot::prelude::*;
use godot::sys::{self, GodotFfi};

/// An object that is a `T` for as long as it lives, since the engine never reuses an id.
pub struct Handle<T>(InstanceId, PhantomData<T>);

impl<T: GodotClass> Handle<T> {
    pub fn of(object: &Gd<T>) -> Self {
        Self(object.instance_id_unchecked(), PhantomData)
    }

    pub fn id(self) -> InstanceId {
        self.0
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

/// Declares functions for methods, each with the hash of its signature in `extension_api.json`,
/// which later versions of Godot keep answering to. The types must be those of that signature as
/// a pointer call passes them: `i64` for any int and `f64` for any float.
macro_rules! methods {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $class:ident.$method:ident, $hash:literal;)*) => {$(
        pub fn $name<T: Inherits<$class>>(object: Handle<T>, $($argument: &$type),*) -> Option<$result> {
            thread_local! {
                static METHOD: Method = Method::find(stringify!($class), stringify!($method), $hash);
            }
            let arguments = [$(ptr::from_ref($argument).cast()),*];
            // SAFETY: the bound on `T` gives the class, and the hash fixes the signature.
            METHOD.with(|method| unsafe { method.call(object.id(), &arguments) })
        }
    )*};
}

methods! {
    fn physics_frames() -> i64 = Engine.get_physics_frames, 3905245786;
    fn process_frames() -> i64 = Engine.get_process_frames, 3905245786;
    fn has_connections(signal: StringName) -> bool = Object.has_connections, 2619796661;
    fn is_inside_tree() -> bool = Node.is_inside_tree, 36873697;

    fn transform_2d() -> Transform2D = CanvasItem.get_global_transform, 3814499831;
    fn position_2d() -> Vector2 = Node2D.get_global_position, 3341600327;
    fn set_position_2d(position: Vector2) -> () = Node2D.set_global_position, 743155724;
    fn rotation_2d() -> f64 = Node2D.get_global_rotation, 1740695150;
    fn set_rotation_2d(angle: f64) -> () = Node2D.set_global_rotation, 373806689;
    fn tile_centre(cell: Vector2i) -> Vector2 = TileMapLayer.map_to_local, 108438297;

    fn transform_3d() -> Transform3D = Node3D.get_global_transform, 3229777777;
    fn local_transform_3d() -> Transform3D = Node3D.get_transform, 3229777777;
    fn position_3d() -> Vector3 = Node3D.get_global_position, 3360562783;
    fn set_position_3d(position: Vector3) -> () = Node3D.set_global_position, 3460891852;
    fn rotation_3d() -> Vector3 = Node3D.get_global_rotation, 3360562783;
    fn set_rotation_3d(angles: Vector3) -> () = Node3D.set_global_rotation, 3460891852;
    fn block_centre(cell: Vector3i) -> Vector3 = GridMap.map_to_local, 1088329196;
    fn block_size() -> Vector3 = GridMap.get_cell_size, 3360562783;
}

/// Built with godot-rust, the array of a long path takes as long as the search.
pub fn cell_array(cells: impl ExactSizeIterator<Item = Vector2i>) -> Array<Vector2i> {
    let mut array = Array::new();
    if cells.len() == 0 {
        return array;
    }
    array
        .to_variant()
        .call("resize", vslice![cells.len() as i64]);
    // SAFETY: a node is calling, so the extension is loaded. The engine gives null for an index
    // that is out of range, and any other element holds a Vector2i, which needs no destructor.
    unsafe {
        let interface = sys::get_interface();
        let construct =
            (interface.get_variant_from_type_constructor)(sys::GDEXTENSION_VARIANT_TYPE_VECTOR2I);
        for (index, mut cell) in (0..).zip(cells) {
            let element = (interface.array_operator_index)(array.sys_mut(), index);
            if let Some(construct) = construct.filter(|_| !element.is_null()) {
                construct(element.cast(), (&raw mut cell).cast());
            }
        }
    }
    array
}

struct Method {
    interface: &'static sys::GDExtensionInterface,
    /// Null if the engine has no such method.
    bind: sys::GDExtensionMethodBindPtr,
}

impl Method {
    /// Each thread finds its own, so that godot-rust still turns away all but the main one.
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
    /// The object must be of the method's class, and `arguments` and `R` of its signature.
    #[inline(always)]
    unsafe fn call<R: Default>(
        &self,
        object: InstanceId,
        arguments: &[*const c_void],
    ) -> Option<R> {
        // SAFETY: any id may be looked up.
        let object =
            unsafe { (self.interface.object_get_instance_from_id)(object.to_i64() as u64) };
        if object.is_null() || self.bind.is_null() {
            return None;
        }
        let (mut result, call) = (R::default(), self.interface.object_method_bind_ptrcall);
        // SAFETY: the object is alive, and the caller vouches for the rest.
        unsafe {
            call(
                self.bind,
                object,
                arguments.as_ptr().cast(),
                (&raw mut result).cast(),
            )
        };
        Some(result)
    }
}
