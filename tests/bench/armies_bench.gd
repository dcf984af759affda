extends "res://tests/bench/crowd_scenes.gd"
## Compares formations with plain moves, and sieges with plain chases.

const Shapes := preload("res://tests/harness/shapes.gd")
const SECOND := 60


## Each order is timed from its call until every agent has arrived.
func bench_formations() -> void:
	var rows := []
	for count in [50, 500, 5000]:
		for has_gate in [false, true]:
			var move := _march(count, has_gate, false)
			var formation := _march(count, has_gate, true)
			rows.append(
				(
					[count, "a gate" if has_gate else "open", move.call_ms, formation.call_ms]
					+ [
						move.ms,
						formation.ms,
						formation.ms / move.ms,
						move.seconds,
						formation.seconds
					]
				)
			)
	var calls := ["Agents", "Ground", "Move call ms", "Formation call ms"]
	var steps := ["Move step ms", "Formation step ms", "Ratio", "Move s", "Formation s"]
	print_table(calls + steps, rows)


## 10,000 agents come at 4,096 cells, of which ten are lost or built each second.
func bench_siege() -> void:
	var times := [-2, 1].map(_siege)
	print_table(["Plain walls, ms", "Buildings, ms", "Ratio"], [times + [times[1] / times[0]]])


func _march(count: int, has_gate: bool, is_formation: bool) -> Dictionary:
	var side := sqrt(count) * 1.6
	var grid: NavGrid = add(Shapes.with(NavGrid.new(), {region = Rect2i(-200, -200, 400, 400)}))
	for y in range(-200, 200) if has_gate else []:
		grid.set_solid(Vector2i(0, y), absi(y) > side / 8)
	var army = Shapes.with(CrowdMultiMesh.new(), {initial_count = 0, update_mode = 1, grid = grid})
	add(army).hide()
	var ids: PackedInt64Array = army.spawn_in_area(
		count, AABB(Vector3(-15 - side, 0, -side / 2), Vector3(side, 0, side))
	)
	var columns := ceili(sqrt(count * 2.0))
	var slots := PackedVector3Array()
	for index in count:
		var spot := Vector2(floorf(float(index) / columns), index % columns - columns / 2.0) * 1.25
		slots.append(Vector3(20 + spot.x, 0, spot.y))
	var waiting := [count]
	army.agents_arrived.connect(func(them): waiting[0] -= them.size())
	var order: Callable = army.order_move.bind(ids, Vector3(20 + side * 0.28, 0, 0))
	if is_formation:
		order = army.order_formation.bind(ids, slots, Vector3.RIGHT)
	var call_ms: float = sample_ms(order, 1)[0]
	var times := []
	while waiting[0] > 0 and times.size() < 400 * SECOND:
		times.append_array(sample_ms(army.step.bind(TICK), 1))
	verify(waiting[0] == 0, "%d agents never arrived" % waiting[0])
	army.free()
	grid.free()
	return {call_ms = call_ms, ms = mean(times), seconds = times.size() * TICK}


## With a team below -1 the cells are plain walls, and the agents chase a target among them.
func _siege(team: int) -> float:
	seed(1)
	var grid: NavGrid = add(Shapes.with(NavGrid.new(), {region = Rect2i(-200, -200, 400, 400)}))
	var build := func(cell):
		grid.set_solid(cell, true)
		if team >= 0:
			grid.set_breakable(cell, 20.0, team)
	var cells := []
	for index in 4096:
		var spot := Vector2i(index % 64, index >> 6)
		cells.append(spot + (spot - spot % 4) * 3 / 4 - Vector2i(54, 54))
	cells.map(build)
	var horde = Shapes.with(CrowdMultiMesh.new(), {initial_count = 0, update_mode = 1, grid = grid})
	add(horde).hide()
	if team < 0:
		horde.target = add(Shapes.with(Node3D.new(), {position = Vector3(-0.5, 0, -0.5)}))
	horde.spawn_in_area(10_000, AABB(Vector3(-200, 0, -100), Vector3(130, 0, 200)))
	var times := []
	for tick in 40 * SECOND:
		if tick % 12 == 0:
			grid.set_solid(cells.pick_random(), false)
			build.call(cells.pick_random())
		times.append_array(sample_ms(horde.step.bind(TICK), 1))
	horde.free()
	grid.free()
	return mean(times)
