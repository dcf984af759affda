extends TestCase
## Compares grids read from random colliders with the engine's own physics queries.

const Shapes = preload("res://tests/harness/shapes.gd")
const SIDE = 24
## The tolerance is in cells. Round shapes are read as polygons, and the engine's queries have a
## margin.
const DOUBT = 0.12

var random := RandomNumberGenerator.new()


func size(cell: float) -> float:
	return random.randf_range(0.3, 3.0) * cell


func shape_2d(kind: int, cell: float) -> Shape2D:
	var points := PackedVector2Array()
	for corner in 6:
		points.append(Vector2(size(cell), size(cell)) - Vector2.ONE * cell)
	var convex := ConvexPolygonShape2D.new()
	convex.points = Geometry2D.convex_hull(points).slice(1)
	return [
		Shapes.with(RectangleShape2D.new(), {size = Vector2(size(cell) * 2, size(cell))}),
		Shapes.with(RectangleShape2D.new(), {size = Vector2(size(cell) * 3, cell / 1000)}),
		Shapes.with(CircleShape2D.new(), {radius = size(cell)}),
		Shapes.with(CapsuleShape2D.new(), {radius = size(cell) / 2, height = 4 * cell}),
		Shapes.with(SegmentShape2D.new(), {a = points[0], b = points[1] * 3}),
		Shapes.with(ConcavePolygonShape2D.new(), {segments = points}),
		convex,
	][kind % 7]


func shape_3d(kind: int, cell: float) -> Shape3D:
	var points := PackedVector3Array()
	for corner in 10:
		points.append(Vector3(size(cell), size(cell), size(cell)) - Vector3.ONE * cell)
	var box := Vector3(size(cell), size(cell), size(cell))
	var slab := Shapes.with(BoxMesh.new(), {size = box * Vector3(2, 2, 0.2)})
	return [
		Shapes.with(BoxShape3D.new(), {size = box}),
		Shapes.with(BoxShape3D.new(), {size = box * Vector3(3, 2, 0.001)}),
		Shapes.with(SphereShape3D.new(), {radius = size(cell) / 2}),
		Shapes.with(CapsuleShape3D.new(), {radius = size(cell) / 3, height = 4 * cell}),
		Shapes.with(CylinderShape3D.new(), {radius = size(cell) / 2, height = size(cell)}),
		Shapes.with(ConvexPolygonShape3D.new(), {points = points}),
		Shapes.with(slab.create_trimesh_shape(), {backface_collision = true}),
	][kind % 7]


func cells() -> Array:
	return range(SIDE * SIDE).map(func(n): return Vector2i(n % SIDE, floori(1.0 * n / SIDE)))


func grid_over(level: Node, cell: float) -> NavGrid:
	var settings := {cell_size = cell, region = Rect2i(0, 0, SIDE, SIDE), colliders = level}
	return add(Shapes.with(NavGrid.new(), settings), level)


## Returns whether an open cell is the only way between two of its neighbours, within the cells
## around it. A shape may reach into such a cell, but not to its centre.
func is_in_gap(grid: NavGrid, at: Vector2i) -> bool:
	var ring := range(8).map(func(n): return at + Vector2i(Vector2.from_angle(n * TAU / 8).round()))
	var is_open := ring.map(func(cell): return not grid.is_solid(cell))
	var starts_a_way := func(side):
		return is_open[side] and not (is_open[side - 1] and is_open[side - 2])
	return [0, 2, 4, 6].filter(starts_a_way).size() > 1


func test_in_2d_a_cell_is_solid_where_a_shape_touches_it():
	for scene in 12:
		random.seed = scene
		var cell: float = [16.0, 50.0, 7.0][scene % 3]
		var level: Node2D = add(Node2D.new())
		level.transform = Transform2D(random.randf() * (scene % 2), Vector2(-300, 90))
		for kind in 14:
			var at := Vector2(random.randf(), random.randf()) * SIDE * cell
			var body := Shapes.body_2d(shape_2d(kind, cell), Transform2D(random.randf() * TAU, at))
			body.collision_layer = [1, 2, 4][random.randi() % 3]
			level.add_child(body)
		var grid := grid_over(level, cell)
		grid.collision_mask = 5
		await physics_frames(2)
		var touches := func(at: Vector2i, side: float):
			var query := PhysicsShapeQueryParameters2D.new()
			query.shape = Shapes.with(RectangleShape2D.new(), {size = Vector2.ONE * side * cell})
			query.transform = Transform2D(level.rotation, grid.cell_to_world_2d(at))
			query.collision_mask = 5
			return not level.get_world_2d().direct_space_state.intersect_shape(query, 1).is_empty()
		var is_wrong := func(at):
			if grid.is_solid(at):
				return not touches.call(at, 1 + DOUBT)
			return touches.call(at, 0.01 if is_in_gap(grid, at) else 1 - DOUBT)
		assert_eq(cells().filter(is_wrong), [], "scene %d" % scene)
		assert_gt(cells().filter(grid.is_solid).size(), 20)
		level.free()


func test_in_3d_a_cell_is_floor_where_a_body_has_room():
	for scene in 12:
		random.seed = scene
		var cell: float = [1.0, 0.5, 2.0][scene % 3]
		var level: Node3D = add(Node3D.new())
		level.transform = Transform3D(
			Basis(Vector3.UP, random.randf() * (scene % 2)), Vector3(-9, 4, 7)
		)
		level.add_child(Shapes.ground(SIDE * cell))
		for kind in 14:
			var at := (
				Vector3(random.randf() * SIDE, random.randf() * 3, random.randf() * SIDE) * cell
			)
			var turn := Basis.from_euler(
				Vector3(random.randf(), random.randf(), random.randf()) * TAU
			)
			level.add_child(Shapes.body_3d(shape_3d(kind, cell), Transform3D(turn, at)))
		var grid := Shapes.with(grid_over(level, cell), {max_slope = 1.0, max_step = 0.01})
		await physics_frames(2)
		var touches := func(at: Vector2i, margin: float):
			var query := PhysicsShapeQueryParameters3D.new()
			var room := Vector3(cell, grid.headroom, cell) + Vector3(1, 0.5, 1) * margin * cell
			# The engine finds contacts between a box and a cylinder that are a fifth of a cell apart.
			var corners := range(8).map(AABB(-room / 2, room).get_endpoint)
			query.shape = Shapes.with(
				ConvexPolygonShape3D.new(), {points = PackedVector3Array(corners)}
			)
			var lift := room.y / 2 + (0.002 if margin > 0 else 0.03)
			var centre := Vector3((at.x + 0.5) * cell, lift, (at.y + 0.5) * cell)
			query.transform = level.transform.translated_local(centre)
			return not level.get_world_3d().direct_space_state.intersect_shape(query, 1).is_empty()
		var is_wrong := func(at):
			if grid.is_solid(at):
				return not touches.call(at, DOUBT)
			return (
				absf(grid.get_height(at)) > 0.02
				or touches.call(at, -0.99 if is_in_gap(grid, at) else -DOUBT)
			)
		assert_eq(cells().filter(is_wrong), [], "scene %d" % scene)
		assert_gt(cells().filter(grid.is_solid).size(), 20)
		level.free()


func test_heights_are_where_a_ray_lands():
	for scene in 6:
		random.seed = scene
		var level: Node3D = add(Node3D.new())
		var phase := random.randf() * TAU
		level.add_child(
			Shapes.terrain(SIDE, func(x, z): return sin(x * 0.3 + phase) * cos(z * 0.2) * 1.5)
		)
		level.position = Vector3(3, -2, 5) * scene
		var grid := grid_over(level, [1.0, 0.7, 0.35][scene % 3])
		await physics_frames(2)
		var is_wrong := func(at):
			var point := grid.cell_to_world_3d(at) + Vector3(0.001, 0, 0.002)
			var ray := PhysicsRayQueryParameters3D.create(
				point + Vector3.UP * 9, point + Vector3.DOWN * 9
			)
			var hit := level.get_world_3d().direct_space_state.intersect_ray(ray)
			return grid.is_solid(at) or hit.position.distance_to(point) > 0.03
		assert_eq(cells().filter(is_wrong), [], "scene %d" % scene)
		level.free()
