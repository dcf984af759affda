//! Draws a 2D crowd in strips. A strip is a canvas item under the crowd's node that draws the
//! agents between two values of y.

use std::ops::Range;

use godot::classes::canvas_item::TextureFilter;
use godot::classes::rendering_server::CanvasItemTextureFilter;
use godot::classes::{CanvasItem, Mesh, RenderingServer};
use godot::prelude::*;
use shamble_core::instances::FLOATS_2D;

use super::instance_buffer::InstanceBuffer;

/// The indices of the x and y of an instance's origin.
const ORIGIN: [usize; 2] = [3, 7];

/// The settings that all strips of a crowd are drawn with.
#[derive(Clone, PartialEq)]
pub struct StripStyle {
    parent: Rid,
    mesh: Gd<Mesh>,
    texture: Rid,
    /// If this is `None`, the strips use the node's material.
    material: Option<Rid>,
    filter: TextureFilter,
    light_mask: i32,
    self_modulate: Color,
    snaps_to_pixels: bool,
}

#[derive(Default)]
pub struct Strips {
    strips: Vec<Strip>,
    style: Option<StripStyle>,
    /// The instances of all agents in ascending order of y, in global coordinates.
    instances: Vec<f32>,
    ys: Vec<f32>,
}

struct Strip {
    item: Rid,
    buffer: InstanceBuffer,
    is_visible: bool,
}

/// Returns the filter that `node` has or inherits. An item in the RenderingServer inherits none.
pub fn texture_filter_of(node: &Gd<CanvasItem>) -> TextureFilter {
    let parent_of = |item: &Gd<CanvasItem>| item.get_parent()?.try_cast::<CanvasItem>().ok();
    let mut filters =
        std::iter::successors(Some(node.clone()), parent_of).map(|item| item.get_texture_filter());
    (filters.find(|&filter| filter != TextureFilter::PARENT_NODE))
        .unwrap_or(TextureFilter::PARENT_NODE)
}

impl StripStyle {
    pub fn new(node: &Gd<CanvasItem>, mesh: Gd<Mesh>, texture: Rid, material: Option<Rid>) -> Self {
        Self {
            parent: node.get_canvas_item(),
            mesh,
            texture,
            material,
            filter: texture_filter_of(node),
            light_mask: node.get_light_mask(),
            self_modulate: node.get_self_modulate(),
            snaps_to_pixels: (node.get_viewport())
                .is_some_and(|viewport| viewport.is_snap_2d_transforms_to_pixel_enabled()),
        }
    }
}

impl Strips {
    /// Calls `write` to fill in `count` instances and the y of each, and returns the values of y.
    pub fn fill(&mut self, count: usize, write: impl FnOnce(&mut [f32], &mut [f32])) -> &[f32] {
        self.instances.resize(count * FLOATS_2D, 0.0);
        self.ys.resize(count, 0.0);
        write(&mut self.instances, &mut self.ys);
        &self.ys
    }

    pub fn lowest_y(&self) -> f32 {
        self.ys.first().copied().unwrap_or_default()
    }

    /// Shows each of `runs` as a strip. `bounds` encloses all of them, in global coordinates.
    pub fn show(
        &mut self,
        runs: &[Range<usize>],
        style: &StripStyle,
        to_local: Transform2D,
        bounds: Rect2,
    ) {
        if self.style.as_ref() != Some(style) {
            for strip in &mut self.strips {
                strip.restyle(style);
            }
            self.style = Some(style.clone());
        }
        let missing = runs.len().saturating_sub(self.strips.len());
        self.strips.extend((0..missing).map(|_| Strip::new(style)));
        let mut server = RenderingServer::singleton();
        for (index, strip) in self.strips.iter_mut().enumerate() {
            if std::mem::replace(&mut strip.is_visible, index < runs.len()) != strip.is_visible {
                server.canvas_item_set_visible(strip.item, strip.is_visible);
            }
            let Some(run) = runs.get(index) else { continue };
            let y = self.ys[run.start].midpoint(self.ys[run.end - 1]);
            let instances = &self.instances[run.start * FLOATS_2D..run.end * FLOATS_2D];
            strip.fill(instances, y, style.snaps_to_pixels);
            let origin = Vector2::new(0.0, if style.snaps_to_pixels { y.round() } else { y });
            server.canvas_item_set_transform(strip.item, to_local.translated_local(origin));
            let rect = Rect2::new(bounds.position - origin, bounds.size);
            server
                .canvas_item_set_custom_rect_ex(strip.item, true)
                .rect(rect)
                .done();
        }
    }
}

impl Strip {
    fn new(style: &StripStyle) -> Self {
        let mut server = RenderingServer::singleton();
        let (item, mut buffer) = (server.canvas_item_create(), InstanceBuffer::new_2d());
        server.canvas_item_set_interpolated(item, false);
        // The canvas item is culled by its own rectangle. The MultiMesh gets an arbitrary box only
        // to stop the engine from scanning its instances.
        buffer.fit_bounds(Aabb::new(Vector3::ZERO, Vector3::ONE));
        let mut strip = Self {
            item,
            buffer,
            is_visible: true,
        };
        strip.restyle(style);
        strip
    }

    fn restyle(&mut self, style: &StripStyle) {
        let (mut server, item) = (RenderingServer::singleton(), self.item);
        self.buffer.set_mesh(&style.mesh);
        server.canvas_item_set_parent(item, style.parent);
        server.canvas_item_set_use_parent_material(item, style.material.is_none());
        server.canvas_item_set_material(item, style.material.unwrap_or(Rid::Invalid));
        let filter = CanvasItemTextureFilter::from_ord(style.filter.ord());
        server.canvas_item_set_default_texture_filter(item, filter);
        server.canvas_item_set_light_mask(item, style.light_mask);
        server.canvas_item_set_visibility_layer(item, u32::MAX);
        server.canvas_item_set_self_modulate(item, style.self_modulate);
        server.canvas_item_clear(item);
        server
            .canvas_item_add_multimesh_ex(item, self.buffer.multimesh.get_rid())
            .texture(style.texture)
            .done();
    }

    fn fill(&mut self, instances: &[f32], y: f32, snaps_to_pixels: bool) {
        self.buffer.upload(instances.len() / FLOATS_2D, |floats| {
            let pairs =
                (floats.as_chunks_mut::<FLOATS_2D>().0.iter_mut()).zip(instances.as_chunks().0);
            for (to, from) in pairs {
                *to = *from;
                if snaps_to_pixels {
                    to[ORIGIN[0]] = (to[ORIGIN[0]] + 0.5).floor();
                    to[ORIGIN[1]] = (to[ORIGIN[1]] + 0.5).floor() - y.round();
                } else {
                    to[ORIGIN[1]] -= y;
                }
            }
        });
    }
}

impl Drop for Strip {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.item);
    }
}
