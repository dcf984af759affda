extends Benchmark
## Compares reading colliders with the engine's navigation mesh bake of the same scene.

const CELL = 0.5
## The corners of the terrain's triangles are this many cells apart.
const SPACING = 2.5


## Builds hills as one triangle mesh, with a rotated box for about every 200 cells. Returns the
## level and its number of triangles.
func make_level(side: int) -> Array:
	var level: Node3D = add(Node3D.new())
	var quads := ceili(side / SPACING)
	var height := func(x: float, z: float): return 3.0 * sin(x * 0.07) * cos(z * 0.05)
	var faces := PackedVector3Array()
	for x in quads:
		for z in quads:
			for corner in [
				Vector2(0, 0),
				Vector2(1, 0),
				Vector2(1, 1),
				Vector2(0, 0),
				Vector2(1, 1),
				Vector2(0, 1)
			]:
				var at: Vector2 = (Vector2(x, z) + corner) * side * CELL / quads
				faces.append(Vector3(at.x, height.call(at.x, at.y), at.y))
	var terrain := ConcavePolygonShape3D.new()
	terrain.set_faces(faces)
	add_body(level, terrain, Transform3D.IDENTITY)
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var boxes := ceili(side * side / 195.0)
	for index in boxes:
		var box := BoxShape3D.new()
		box.size = Vector3(
			random.randf_range(0.2, 4), random.randf_range(1, 8), random.randf_range(0.2, 4)
		)
		var at := Vector2(random.randf(), random.randf()) * (side * CELL - 6) + Vector2(3, 3)
		var turn := Basis(Vector3.UP, random.randf() * TAU)
		add_body(level, box, Transform3D(turn, Vector3(at.x, height.call(at.x, at.y), at.y)))
	return [level, 2 * quads * quads + 12 * boxes]


func add_body(level: Node3D, shape: Shape3D, transform: Transform3D) -> void:
	var body := StaticBody3D.new()
	var collision := CollisionShape3D.new()
	collision.shape = shape
	body.add_child(collision)
	body.transform = transform
	level.add_child(body)


func bake(level: Node3D) -> void:
	var mesh := NavigationMesh.new()
	mesh.cell_size = CELL
	mesh.agent_radius = CELL
	mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	var geometry := NavigationMeshSourceGeometryData3D.new()
	NavigationServer3D.parse_source_geometry_data(mesh, geometry, level)
	NavigationServer3D.bake_from_source_geometry_data(mesh, geometry)
	verify(mesh.get_polygon_count() > 100, "The bake is empty.")


func time_first_reading(level: Node3D) -> float:
	var grid: NavGrid = add(NavGrid.new(), level)
	grid.cell_size = CELL
	grid.colliders = level
	var ms := time_ms(grid.is_solid.bind(Vector2i.ZERO))
	grid.free()
	return ms


func bench_colliders():
	var rows := []
	for side in [256, 512, 1024]:
		var made := make_level(side)
		var grid: NavGrid = add(NavGrid.new(), made[0])
		grid.cell_size = CELL
		grid.colliders = made[0]
		await get_tree().process_frame
		var ours := percentile(range(5).map(func(_run): return time_first_reading(made[0])), 50)
		var walls: float = 1.0 * grid.to_text().count("#") / (side * side)
		verify(grid.region.size.x == side and walls > 0.05 and walls < 0.3, "The grid is wrong.")
		var area := time_ms(grid.rebuild_region.bind(Rect2i(100, 100, 8, 8)), 9)
		var saved := grid.save_state()
		var loading := time_ms(grid.load_state.bind(saved), 5)
		var theirs := time_ms(bake.bind(made[0]), 3)
		rows.append(
			["%d×%d" % [side, side], made[1], theirs, ours, ratio(theirs, ours), area, loading]
		)
		made[0].free()
	print_table(
		["cells", "triangles", "bake, ms", "reading, ms", "ratio", "8×8 again, ms", "stored, ms"],
		rows
	)


func bench_overlay():
	var rows := []
	for side in [128, 1024]:
		var grid: NavGrid = add(NavGrid.new(), add(Node3D.new()))
		grid.region = Rect2i(0, 0, side, side)
		grid.debug_enabled = true
		var frame := func():
			grid.set_solid(Vector2i(randi() % side, randi() % side), true)
			grid.notification(NOTIFICATION_INTERNAL_PROCESS)
		frame.call()
		rows.append([side, time_ms(frame, 21)])
		grid.free()
	print_table(["side", "an edit with debug_enabled, ms"], rows)
