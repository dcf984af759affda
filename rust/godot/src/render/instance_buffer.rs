//! A MultiMesh together with the buffer that fills it.

use glam::Vec4;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{Mesh, MultiMesh};
use godot::prelude::*;
use shamble_core::instances::{FLOATS_2D, FLOATS_3D, TRANSFORM_FLOATS};

/// A new buffer has spare room for `count / SPARE_DIVISOR + SPARE_INSTANCES` instances. The spare
/// room is small because every allocated instance is uploaded, and the Compatibility renderer also
/// converts each one.
const SPARE_DIVISOR: usize = 32;
const SPARE_INSTANCES: usize = 16;
/// A buffer is not reallocated to save fewer instances than this.
const MIN_SAVING: usize = 64;

pub struct InstanceBuffer {
    pub multimesh: Gd<MultiMesh>,
    floats: PackedFloat32Array,
    floats_per_instance: usize,
    shown: Option<usize>,
}

impl InstanceBuffer {
    pub fn new_2d() -> Self {
        Self::new(TransformFormat::TRANSFORM_2D, FLOATS_2D)
    }

    pub fn new_3d() -> Self {
        Self::new(TransformFormat::TRANSFORM_3D, FLOATS_3D)
    }

    /// After its transform, an instance may have custom data, or both a colour and custom data.
    pub fn new(format: TransformFormat, floats_per_instance: usize) -> Self {
        let mut multimesh = MultiMesh::new_gd();
        multimesh.set_transform_format(format);
        let rest = floats_per_instance
            - TRANSFORM_FLOATS[usize::from(format == TransformFormat::TRANSFORM_3D)];
        multimesh.set_use_colors(rest > 4);
        multimesh.set_use_custom_data(rest > 0);
        Self {
            multimesh,
            floats: PackedFloat32Array::new(),
            floats_per_instance,
            shown: None,
        }
    }

    pub fn set_mesh(&mut self, mesh: &Gd<Mesh>) {
        if self.multimesh.get_mesh().as_ref() != Some(mesh) {
            self.multimesh.set_mesh(mesh);
        }
    }

    /// Returns a MultiMesh with one instance at its origin. The instance does not flash.
    pub fn into_single(mut self, mesh: &Gd<Mesh>, color: Vec4, custom: Vec4) -> Gd<MultiMesh> {
        self.multimesh.set_mesh(mesh);
        self.multimesh.set_instance_count(1);
        let rows = [Vec4::X, Vec4::Y, Vec4::Z]
            .into_iter()
            .take(self.floats_per_instance / 4 - 2);
        let floats = rows
            .chain([color, custom.with_w(0.0)])
            .flat_map(|row| row.to_array());
        self.multimesh.set_buffer(&floats.collect());
        self.multimesh
    }

    pub fn is_empty(&self) -> bool {
        self.shown.is_none_or(|count| count == 0)
    }

    /// Makes the culling box enclose `bounds`. Without a custom box, the engine would scan every
    /// instance on each upload.
    pub fn fit_bounds(&mut self, bounds: Aabb) {
        let current = self.multimesh.get_custom_aabb();
        let slack = bounds.longest_axis_size() / 8.0;
        let fits = current.encloses(bounds) && bounds.grow(slack * 4.0).encloses(current);
        // Only setting the box tells a lamp that the shadows of the instances have moved.
        self.multimesh
            .set_custom_aabb(if fits { current } else { bounds.grow(slack) });
    }

    /// Shows the `count` instances that `write` fills in.
    pub fn upload(&mut self, count: usize, write: impl FnOnce(&mut [f32])) {
        write(self.reserve(count));
        self.show(count);
    }

    /// Resizes the buffer if necessary, and returns it with room for at least `count` instances.
    pub fn reserve(&mut self, count: usize) -> &mut [f32] {
        let capacity = self.floats.len() / self.floats_per_instance;
        let fitting = count + count / SPARE_DIVISOR + SPARE_INSTANCES;
        if count > capacity || fitting + MIN_SAVING < capacity / 2 {
            self.floats = PackedFloat32Array::new();
            self.floats.resize(fitting * self.floats_per_instance);
            self.show(0);
            self.multimesh.set_instance_count(fitting as i32);
        }
        self.floats.as_mut_slice()
    }

    /// Uploads the buffer and shows its first `count` instances. Call [`Self::reserve`] first.
    pub fn show(&mut self, count: usize) {
        if count > 0 {
            self.multimesh.set_buffer(&self.floats);
        }
        self.set_shown(count);
    }

    /// Shows `count` instances that have no transform, and uploads only when it needs more of them.
    /// Do not use it together with [`Self::reserve`].
    pub fn show_at_origin(&mut self, count: usize) {
        if count > self.multimesh.get_instance_count() as usize {
            let rows = [Vec4::X, Vec4::Y, Vec4::Z].map(|row| row.to_array());
            let (identity, room) = (
                &rows.as_flattened()[..self.floats_per_instance],
                count + count / 2,
            );
            self.set_shown(0);
            self.multimesh.set_instance_count(room as i32);
            self.multimesh.set_buffer(&identity.repeat(room).into());
        }
        self.set_shown(count);
    }

    fn set_shown(&mut self, count: usize) {
        if self.shown.replace(count) != Some(count) {
            self.multimesh.set_visible_instance_count(count as i32);
        }
    }
}
