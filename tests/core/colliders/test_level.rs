//! Builds test levels from blocks. The cells are one unit wide.

use glam::{Affine3A, IVec2, Quat, Vec3, vec2, vec3};
use shamble_core::grid::colliders::{Colliders3d, SURROUNDING_CELLS, Shape3d, WalkRules};
use shamble_core::grid::{DiagonalMode, Grid, Region};
use shamble_core::navigation::Level;

#[derive(Clone, Default)]
pub struct TestLevel {
    pub shapes: Vec<(Shape3d, Affine3A)>,
    pub rules: WalkRules,
}

impl TestLevel {
    /// Creates a level with square ground at height 0, from (0, 0) to `side` on both axes.
    pub fn with_ground(side: f32) -> Self {
        Self::default().block([0.0, -1.0, 0.0], [side, 0.0, side])
    }

    pub fn block(self, low: [f32; 3], high: [f32; 3]) -> Self {
        let (low, high) = (Vec3::from(low), Vec3::from(high));
        self.shape(
            Shape3d::cuboid(high - low),
            Affine3A::from_translation(low.midpoint(high)),
        )
    }

    /// Adds a thin board whose upper face runs between two points.
    pub fn plank(self, from: [f32; 3], to: [f32; 3], width: f32) -> Self {
        let (from, to) = (Vec3::from(from), Vec3::from(to));
        let along = to - from;
        let turn = Quat::from_rotation_y(along.x.atan2(along.z))
            * Quat::from_rotation_x(-(along.y / along.length()).asin());
        let placement = Affine3A::from_rotation_translation(turn, from.midpoint(to))
            * Affine3A::from_translation(Vec3::Y * -0.1);
        self.shape(Shape3d::cuboid(vec3(width, 0.2, along.length())), placement)
    }

    pub fn shape(mut self, shape: Shape3d, placement: Affine3A) -> Self {
        self.shapes.push((shape, placement));
        self
    }

    /// Adds the shapes of `other`, moved by `place`.
    pub fn with(mut self, other: Self, place: Affine3A) -> Self {
        (self.shapes).extend(
            other
                .shapes
                .into_iter()
                .map(|(shape, own)| (shape, place * own)),
        );
        self
    }

    pub fn read(&self) -> Grid {
        self.gather(None).read(&self.rules, None).unwrap()
    }

    pub fn read_into(&self, grid: &mut Grid, part: Region) {
        let colliders = self.gather(Some(
            part.grown_within(SURROUNDING_CELLS, grid.map_region()),
        ));
        let new = colliders.read(&self.rules, Some((grid, part))).unwrap();
        grid.paste(&new, part, None).unwrap();
    }

    /// Returns whether a navigator can walk between the lowest floors of two cells.
    pub fn connects(&self, from: [i32; 2], to: [i32; 2]) -> bool {
        let grid = self.read();
        let [from, to] =
            [from, to].map(|cell| floors_of(&grid, cell).next().unwrap_or(cell.into()));
        Level::new(grid).connects(from, to, DiagonalMode::Never)
    }

    /// Returns whether a navigator can walk between the floors at two points.
    pub fn leads(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        let grid = self.read();
        let [from, to] =
            [from, to].map(|[x, y, z]| grid.place(vec2(x, z), Some(y)).floor().as_ivec2());
        Level::new(grid).connects(from, to, DiagonalMode::Never)
    }

    /// Returns the height of the lowest storey of `cell`, or `None` if that is a wall.
    pub fn floor(&self, cell: [i32; 2]) -> Option<f32> {
        let grid = self.read();
        let cell = grid.lowest_storey(cell.into());
        (!grid.is_solid(cell)).then(|| rounded_height(&grid, cell))
    }

    /// Returns the height of every floor of `cell`, from the lowest up.
    pub fn floors(&self, cell: [i32; 2]) -> Vec<f32> {
        let grid = self.read();
        floors_of(&grid, cell)
            .map(|cell| rounded_height(&grid, cell))
            .collect()
    }

    /// Draws the floor heights in tenths, for a failure message.
    pub fn picture(&self) -> String {
        let grid = self.read();
        let show = |cell: IVec2| {
            let start = if cell.x == grid.region().origin().x {
                "\n"
            } else {
                ""
            };
            match grid.is_solid(cell) {
                true => format!("{start} ##"),
                false => format!("{start}{:3.0}", grid.height(cell) * 10.0),
            }
        };
        grid.region().cells().map(show).collect()
    }

    pub fn gather(&self, region: Option<Region>) -> Colliders3d {
        let mut colliders = Colliders3d::new(region);
        (self.shapes.iter())
            .for_each(|(shape, placement)| colliders.add(shape, *placement).unwrap());
        colliders
    }
}

pub fn floors_of(grid: &Grid, cell: impl Into<IVec2>) -> impl Iterator<Item = IVec2> {
    grid.storeys(cell.into())
        .into_iter()
        .filter(|&cell| !grid.is_solid(cell))
}

pub fn rounded_height(grid: &Grid, cell: IVec2) -> f32 {
    (grid.height(cell) * 100.0).round() / 100.0
}

pub fn region(origin: [i32; 2], size: [i32; 2]) -> Region {
    Region::new(origin.into(), size.into()).unwrap()
}
