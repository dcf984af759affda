//! Draws what a crowd shows besides its agents, which is their projectiles, markers and health
//! bars.

use super::health_bars::HealthBarRenderer;
use super::loose_batch::Layer;
use super::markers::MarkerRenderer;
use super::projectiles::ProjectileRenderer;
use super::renderer::{Appearance, DrawState, Renderer, Source};
use crate::looks::projectiles::ProjectileAppearance;

/// The height of the bundled zombie in 3D, in radii.
const ZOMBIE_HEIGHT: f32 = 3.6;

#[derive(Clone, Default)]
pub struct KindExtras {
    pub projectile: Option<ProjectileAppearance>,
    pub has_health_bar: bool,
}

#[derive(Default)]
pub struct Extras {
    projectiles: ProjectileRenderer,
    bars: Option<HealthBarRenderer>,
    markers: Option<MarkerRenderer>,
}

impl Extras {
    /// Call this after `renderer` has drawn the agents.
    pub fn draw(
        &mut self,
        kinds: &[KindExtras],
        appearance: &Appearance,
        renderer: &impl Renderer,
        source: Source,
        state: DrawState,
    ) {
        let node = &appearance.node;
        let projectiles = kinds.iter().map(|kind| kind.projectile.clone());
        self.projectiles
            .set_kinds(node, projectiles.collect(), Layer::Beside);
        self.projectiles.draw(source.world, source.crowd, state);
        if self.markers.is_some() || source.world.marker_count(source.crowd) > 0 {
            let markers = self
                .markers
                .get_or_insert_with(|| MarkerRenderer::new(node));
            markers.draw(
                appearance,
                (source.world, source.crowd),
                renderer.y_behind_agents(),
                state,
            );
        }
        if !kinds.iter().any(|kind| kind.has_health_bar) {
            return self.bars = None;
        }
        let top_of = |(kind, height): (&KindExtras, Option<f32>)| {
            kind.has_health_bar
                .then_some(height.unwrap_or(ZOMBIE_HEIGHT))
        };
        let tops = kinds
            .iter()
            .zip(renderer.heights(appearance))
            .map(top_of)
            .collect();
        let bars = self
            .bars
            .get_or_insert_with(|| HealthBarRenderer::new(node));
        bars.draw(tops, source, &renderer.view(), state);
    }

    /// See [`Renderer::sync_with_node`].
    pub fn sync_with_node(&mut self, is_in_tree: bool) {
        self.projectiles.sync_with_node(is_in_tree);
        let bars = self.bars.iter_mut().map(|bars| &mut bars.batch);
        (bars.chain(self.markers.iter_mut().map(|markers| &mut markers.batch)))
            .for_each(|batch| batch.sync_with_node(is_in_tree));
    }
}
