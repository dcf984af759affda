extends "res://tests/bench/crowd_scenes.gd"
## Measures what storeys and edits of the level add to a crowd's step.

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


func _chasers(level: Node) -> CrowdMultiMesh:
	var crowd := _crowd([], 0)
	crowd.reparent(level)
	crowd.spawn_in_area(AGENTS, AABB(Vector3(-95, 0, -120), Vector3(110, 0, 240)))
	return _settled(crowd, 60)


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
