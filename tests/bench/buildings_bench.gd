extends "res://tests/bench/crowd_scenes.gd"
## Measures what storeys, piles and edits of the level add to a crowd's step.

const Buildings = preload("res://tests/harness/buildings.gd")
const Shapes = preload("res://tests/harness/shapes.gd")
const SIDE = 100.0
const STOREYS = 5
const AGENTS = 20_000
const CHUNK = 32


func bench_storeys() -> void:
	var crowds := [_floors(false), _floors(true)]
	var times := [[], []]
	for tick in 1200:
		for index in 2:
			crowds[index].target.position.x = SIDE / 2 + 30.0 * sin(tick * 0.003)
			times[index] += sample_ms(crowds[index].step.bind(TICK), 1)
	var means := times.map(func(all): return mean(all.slice(300)))
	var rows := []
	for index in 2:
		var ids: PackedInt64Array = crowds[index].get_ids()
		var distances := Array(ids).map(crowds[index].get_agent_distance)
		verify(distances.max() < INF, "an agent has no route")
		rows.append([["Side by side", "Stacked"][index], means[index], means[index] / means[0]])
	print_table(["20,000 on five floors", "Mean ms", "Relative"], rows)


## The wall is 8 m high. The first crowd only presses against it, and the second piles up.
func bench_pile() -> void:
	var crowds := [0.0, 9.0].map(_at_a_wall)
	var times := [[], []]
	for tick in 1800:
		for index in 2:
			times[index] += sample_ms(crowds[index].step.bind(TICK), 1)
	var means := times.map(func(all): return mean(all.slice(300)))
	var rows := []
	for index in 2:
		var states := Array(crowds[index].get_ids()).map(crowds[index].get_agent_state)
		var climbing := states.count(CrowdMultiMesh.STATE_CLIMBING)
		verify((climbing > 500) == (index == 1), "%d agents climb" % climbing)
		rows.append([["Pressed", "Piling"][index], means[index], means[index] / means[0]])
	print_table(["2,000 at a wall", "Mean ms", "Relative"], rows)


## Each time includes the edit and the longest of the next ten steps.
func bench_edits() -> void:
	var rows := []
	for side in [256, 1024, 4096]:
		var level := add(Node3D.new())
		var grid: NavGrid = add(NavGrid.new(), level)
		grid.region = Rect2i(-side / 2, -side / 2, side, side)
		var crowd := _chasers(level)
		var usual := time_ms(_step_awake.bind(TICK, crowd), 61)
		var row := ["%d×%d" % [side, side], usual]
		for width in [1, 33, 70]:
			var build := func():
				var solid := not grid.is_solid(Vector2i(20, 20))
				for index in width * width:
					grid.set_solid(Vector2i(20 + index % width, 20 + index / width), solid)
			row.append(_longest_step_after(build, crowd) / usual)
		var move := func():
			grid.region = Rect2i(grid.region.position + Vector2i(CHUNK, 0), grid.region.size)
		var back := func():
			grid.region = Rect2i(grid.region.position - Vector2i(CHUNK, 0), grid.region.size)
		var turns := [move, back]
		var slide := func():
			turns.reverse()
			turns[0].call()
		row.append_array([_longest_step_after(slide, crowd) / usual, time_ms(slide, 4)])
		rows.append(row)
		level.free()
	var header := ["Cells", "Usual step, ms", "1 wall", "33×33", "70×70", "Region moved"]
	print_table(header + ["Setting region, ms"], rows)


## The region moves over a 2D level of walls at any angle, under agents of three sizes.
func bench_streaming() -> void:
	var rows := []
	for side in [128, 256, 512]:
		var level := add(Node2D.new())
		seed(1)
		for index in (side + 5 * CHUNK) * side / 100:
			var center := Vector2(randf() * (side + 5 * CHUNK), randf() * side) * 16
			var shape := Shapes.with(RectangleShape2D.new(), {size = Vector2(12, 70)})
			level.add_child(Shapes.body_2d(shape, Transform2D(randf() * TAU, center)))
		var settings := {cell_size = 16, region = Rect2i(0, 0, side, side), colliders = level}
		var grid: NavGrid = add(Shapes.with(NavGrid.new(), settings), level)
		var crowd := _crowd_2d([], 0)
		crowd.reparent(level)
		var kind_of := func(radius): return Shapes.with(CrowdKind2D.new(), {radius = radius})
		crowd.kinds = [kind_of.call(6), kind_of.call(8), kind_of.call(14)]
		crowd.target = add(Shapes.with(Node2D.new(), {position = Vector2(side, side) * 8}), level)
		for kind in 3:
			crowd.spawn_in_area([8000, 1900, 100][kind], Rect2(0, 0, side * 16, side * 16), 0, kind)
		await get_tree().process_frame
		var usual := percentile(sample_ms(crowd.step.bind(TICK), 60), 50)
		var moves := []
		var steps := []
		for move in 5:
			var region := Rect2i(grid.region.position + Vector2i(CHUNK, 0), grid.region.size)
			crowd.target.position.x += CHUNK * 16
			moves += sample_ms(grid.set.bind("region", region), 1)
			steps.append(sample_ms(crowd.step.bind(TICK), 10).max())
			await get_tree().process_frame
		rows.append(["%d×%d" % [side, side], usual, percentile(moves, 50), percentile(steps, 50)])
		level.free()
	print_table(["Cells", "Usual step, ms", "Setting region, ms", "Longest step, ms"], rows)


## Each time includes the change and the next step.
func bench_first_uses() -> void:
	var rows := []
	for side in [1024, 4096]:
		var level := add(Node3D.new())
		var grid: NavGrid = add(NavGrid.new(), level)
		grid.region = Rect2i(-side / 2, -side / 2, side, side)
		seed(1)
		for index in side * side / 100:
			grid.set_solid(Vector2i(randi() % side, randi() % side) - grid.region.size / 2)
		var crowd := _chasers(level)
		var add_wide_agent := func():
			crowd.kinds = [CrowdKind.new(), Shapes.with(CrowdKind.new(), {radius = 1.5})]
			crowd.spawn(Vector3(30, 0, 0), 1)
		var changes := [
			grid.set_cost.bind(Vector2i(9, 9), 2.0),
			add_wide_agent,
			grid.set_breakable.bind(Vector2i(8, 8), 2.0),
		]
		var row := ["%d×%d" % [side, side]]
		for change in changes:
			row.append(sample_ms(change, 1)[0] + sample_ms(crowd.step.bind(TICK), 1)[0])
		rows.append(row)
		level.free()
	print_table(["Cells", "First cost, ms", "First wide agent", "First breakable cell"], rows)


## Reads 3×3 cells again in large levels of three kinds.
func bench_door() -> void:
	var rows := []
	var levels := {"10,000 bodies": _bodies, "250,000 tiles": _tiles, "40,000 blocks": _blocks}
	for label in levels:
		var level: Node = add(levels[label].call())
		var settings := {colliders = level, cell_size = 16 if level is Node2D else 1}
		var grid: NavGrid = add(Shapes.with(NavGrid.new(), settings), level)
		rows.append([label, time_ms(grid.rebuild_region.bind(Rect2i(200, 200, 3, 3)), 21)])
		level.free()
	print_table(["Level", "Reading 3×3 cells again, ms"], rows)


func _bodies() -> Node:
	var level := Node3D.new()
	level.add_child(Shapes.ground(400))
	for index in 10_000:
		var corner := Vector3(index % 100, 0, index / 100) * 4
		level.add_child(Shapes.block(corner, corner + Vector3(1, 3, 1)))
	return level


func _tiles() -> Node:
	var layer: TileMapLayer = Shapes.with(TileMapLayer.new(), {tile_set = TileSet.new()})
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create(32, 16, false, Image.FORMAT_RGB8))
	layer.tile_set.add_physics_layer()
	layer.tile_set.add_source(atlas, 0)
	for tile in 2:
		atlas.create_tile(Vector2i(tile, 0))
	var wall := atlas.get_tile_data(Vector2i(1, 0), 0)
	wall.add_collision_polygon(0)
	wall.set_collision_polygon_points(0, 0, [Vector2(-8, -8), Vector2(8, -8), Vector2(0, 8)])
	for index in 250_000:
		layer.set_cell(Vector2i(index % 500, index / 500), 0, Vector2i(int(index % 13 == 0), 0))
	return layer


func _blocks() -> Node:
	var map: GridMap = Shapes.with(GridMap.new(), {mesh_library = MeshLibrary.new()})
	var box := Shapes.with(BoxShape3D.new(), {size = map.cell_size})
	map.mesh_library.create_item(0)
	map.mesh_library.set_item_shapes(0, [box, Transform3D.IDENTITY])
	for index in 40_000:
		map.set_cell_item(Vector3i(index % 200, -1, index / 200), 0)
	return map


func _chasers(level: Node) -> CrowdMultiMesh:
	var crowd := _crowd([], 0)
	crowd.reparent(level)
	crowd.spawn_in_area(AGENTS, AABB(Vector3(-95, 0, -120), Vector3(110, 0, 240)))
	return _settled(crowd, 60)


func _at_a_wall(pile_height: float) -> CrowdMultiMesh:
	var level := add(Node3D.new())
	level.add_child(Shapes.block(Vector3(-60, -1, -25), Vector3(30, 0, 25)))
	level.add_child(Shapes.block(Vector3(0, 0, -25), Vector3(2, 8, 25)))
	add(Shapes.with(NavGrid.new(), {cell_size = 0.5, colliders = level}), level)
	var crowd := _crowd([], 0)
	crowd.reparent(level)
	crowd.kinds = [Shapes.with(CrowdKind.new(), {radius = 0.35, pile_height = pile_height})]
	crowd.target.position = Vector3(15, 0, 0)
	crowd.spawn_in_area(2000, AABB(Vector3(-35, 0, -24), Vector3(33, 0, 48)))
	return crowd


## Returns the longest of the ten steps after `edit`, as the median of four edits.
func _longest_step_after(edit: Callable, crowd: CrowdMultiMesh) -> float:
	var longest := func(_round):
		edit.call()
		return sample_ms(_step_awake.bind(TICK, crowd), 10).max()
	return percentile(range(4).map(longest), 50)


## Returns a crowd on five square floors with pillars. Each is joined to the next by a ramp 8 m
## wide, which is level when the floors lie side by side.
func _floors(is_stacked: bool) -> CrowdMultiMesh:
	var level := add(Node3D.new())
	var offset := Vector3(0, 4, 0) if is_stacked else Vector3(SIDE + 12, 0, 0)
	for storey in STOREYS:
		var corner := offset * storey
		level.add_child(Shapes.block(corner + Vector3(0, -0.2, 0), corner + Vector3(SIDE, 0, SIDE)))
		for index in 81:
			var foot := corner + Vector3(index % 9 + 1, 0, index / 9 + 1) * 10
			level.add_child(Shapes.block(foot, foot + Vector3(1, 3.8, 1)))
		if storey + 1 == STOREYS:
			continue
		var start := corner + Vector3(SIDE, 0, 30)
		if is_stacked:
			var top := start + Vector3(0, 4, 20)
			level.add_child(Shapes.block(start + Vector3(0, -0.2, -8), start + Vector3(8, 0, 0)))
			level.add_child(Buildings.ramp(start + Vector3.RIGHT * 4, top + Vector3.RIGHT * 4, 8))
			level.add_child(Shapes.block(top + Vector3(0, -0.2, 0), top + Vector3(8, 0, 8)))
		else:
			level.add_child(Shapes.block(start + Vector3(0, -0.2, 0), start + Vector3(12, 0, 8)))
	add(NavGrid.new(), level).colliders = level
	var crowd := _crowd([], 0)
	crowd.reparent(level)
	crowd.target.position = Vector3(SIDE / 2, 0, 55)
	for storey in STOREYS:
		crowd.spawn_in_area(AGENTS / STOREYS, AABB(offset * storey, Vector3(SIDE, 0.1, SIDE)))
	return crowd
