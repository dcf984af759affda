//! Draws a 2D crowd in strips. A strip is a canvas item under the crowd's node that draws the
//! agents between two values of y that have one material.

use std::ops::Range;

use godot::classes::canvas_item::TextureFilter;
use godot::classes::rendering_server::CanvasItemTextureFilter;
use godot::classes::{CanvasItem, Mesh, RenderingServer};
use godot::prelude::*;
use shamble_core::instances::{FLOATS_2D, MATERIAL_2D};

use super::instance_buffer::InstanceBuffer;
use super::sort_lines::SortLines;

/// The indices of the x and y of an instance's origin.
const ORIGIN: [usize; 2] = [3, 7];

/// The settings that all strips of a crowd are drawn with.
#[derive(Clone, PartialEq)]
pub struct StripStyle {
    parent: Rid,
    mesh: Gd<Mesh>,
    texture: Rid,
    /// The instances hold indices into this list. `None` stands for the node's material.
    materials: Vec<Option<Rid>>,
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
    /// The index of its material, once it has one.
    material: Option<usize>,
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
    pub fn new(
        node: &Gd<CanvasItem>,
        mesh: Gd<Mesh>,
        texture: Rid,
        materials: Vec<Option<Rid>>,
    ) -> Self {
        Self {
            parent: node.get_canvas_item(),
            mesh,
            texture,
            materials,
            filter: texture_filter_of(node),
            light_mask: node.get_light_mask(),
            self_modulate: node.get_self_modulate(),
            snaps_to_pixels: (node.get_viewport())
                .is_some_and(|viewport| viewport.is_snap_2d_transforms_to_pixel_enabled()),
        }
    }
}

impl Strips {
    /// Calls `write` to fill in `count` instances and the y of each.
    pub fn fill(&mut self, count: usize, write: impl FnOnce(&mut [f32], &mut [f32])) {
        self.instances.resize(count * FLOATS_2D, 0.0);
        self.ys.resize(count, 0.0);
        write(&mut self.instances, &mut self.ys);
    }

    pub fn lowest_y(&self) -> f32 {
        self.ys.first().copied().unwrap_or_default()
    }

    /// Shows the instances in strips that end at `lines`. `bounds` encloses all of them, in global
    /// coordinates.
    pub fn show(
        &mut self,
        lines: &SortLines,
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
        let instances = self.instances.as_chunks::<FLOATS_2D>().0;
        let runs = runs(instances, &self.ys, lines, style.materials.len());
        for index in self.strips.len()..runs.len() {
            self.strips.push(Strip::new(style, index));
        }
        let mut server = RenderingServer::singleton();
        for (index, strip) in self.strips.iter_mut().enumerate() {
            if std::mem::replace(&mut strip.is_visible, index < runs.len()) != strip.is_visible {
                server.canvas_item_set_visible(strip.item, strip.is_visible);
            }
            let Some(Run {
                range: run,
                material,
                count,
            }) = runs.get(index)
            else {
                continue;
            };
            let y = self.ys[run.start].midpoint(self.ys[run.end - 1]);
            let own = instances[run.clone()]
                .iter()
                .filter(|own| *count == run.len() || own[MATERIAL_2D] as usize == *material);
            strip.fill(own, *count, y, style.snaps_to_pixels);
            strip.set_material(style, *material);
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

/// The instances that one strip draws.
struct Run {
    range: Range<usize>,
    material: usize,
    /// The number of instances in the range that have this material.
    count: usize,
}

fn runs(
    instances: &[[f32; FLOATS_2D]],
    ys: &[f32],
    lines: &SortLines,
    materials: usize,
) -> Vec<Run> {
    if materials <= 1 {
        let run = |range: Range<usize>| Run {
            count: range.len(),
            range,
            material: 0,
        };
        return lines.strips(ys, |range| range.len()).map(run).collect();
    }
    let material_of = |index: usize| instances[index][MATERIAL_2D] as usize;
    let alike = |range: Range<usize>| {
        range
            .clone()
            .take_while(|&index| material_of(index) == material_of(range.start))
            .count()
    };
    let (mut runs, mut counts) = (Vec::new(), vec![0; materials]);
    // A range has several materials only if it was widened to keep within the limit on strips.
    for range in lines.strips(ys, alike) {
        range
            .clone()
            .for_each(|index| counts[material_of(index)] += 1);
        let used = counts
            .iter_mut()
            .map(std::mem::take)
            .enumerate()
            .filter(|&(_, count)| count > 0);
        runs.extend(used.map(|(material, count)| Run {
            range: range.clone(),
            material,
            count,
        }));
    }
    runs
}

impl Strip {
    fn new(style: &StripStyle, index: usize) -> Self {
        let mut server = RenderingServer::singleton();
        let (item, mut buffer) = (server.canvas_item_create(), InstanceBuffer::new_2d());
        server.canvas_item_set_interpolated(item, false);
        // The strips are drawn in their order, and before the node's children.
        server.canvas_item_set_draw_index(item, i32::MIN + index as i32);
        // The canvas item is culled by its own rectangle. The MultiMesh gets an arbitrary box only
        // to stop the engine from scanning its instances.
        buffer.fit_bounds(Aabb::new(Vector3::ZERO, Vector3::ONE));
        let mut strip = Self {
            item,
            buffer,
            is_visible: true,
            material: None,
        };
        strip.restyle(style);
        strip
    }

    fn restyle(&mut self, style: &StripStyle) {
        let (mut server, item) = (RenderingServer::singleton(), self.item);
        self.buffer.set_mesh(&style.mesh);
        server.canvas_item_set_parent(item, style.parent);
        self.material = None;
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

    fn set_material(&mut self, style: &StripStyle, index: usize) {
        if self.material.replace(index) != Some(index) {
            let (mut server, material) = (
                RenderingServer::singleton(),
                style.materials.get(index).copied().flatten(),
            );
            server.canvas_item_set_use_parent_material(self.item, material.is_none());
            server.canvas_item_set_material(self.item, material.unwrap_or(Rid::Invalid));
        }
    }

    fn fill<'a>(
        &mut self,
        instances: impl Iterator<Item = &'a [f32; FLOATS_2D]>,
        count: usize,
        y: f32,
        snaps_to_pixels: bool,
    ) {
        self.buffer.upload(count, |floats| {
            let pairs = floats
                .as_chunks_mut::<FLOATS_2D>()
                .0
                .iter_mut()
                .zip(instances);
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
